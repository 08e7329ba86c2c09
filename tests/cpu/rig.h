/* Launches the kernels that prelude.cl describes, with canaries around each argument, and reads
 * back the findings. */
#ifndef BELAY_TESTS_RIG_H
#define BELAY_TESTS_RIG_H

#include <jansson.h>

#include "base/file.h"
#include "support/opencl.h"
#include "support/scratch.h"

enum { ITEMS = 64, GROUP_ITEMS = 32, CANARY = 0x5a5a5a5a, ROW_INTS = 256, ROW_START = 64 };
enum row {
    ROW_SEEN,
    ROW_OUT,
    ROW_IN,
    ROW_TABLE,
    ROW_MAYBE,
    ROW_WILD,
    ROW_SOURCE,
    ROW_TARGET,
    ROW_DATA,
    ROW_COUNT
};
enum { ARG_SHARED = ROW_WILD + 1, ARG_SVM, ARG_GIVEN, ARG_SOURCE, ARG_TARGET, ARG_BAD };

static struct {
    int *rows[ROW_COUNT]; /* the last is SVM; the others have canaries on both sides */
    cl_mem whole, mems[ROW_COUNT];
    void **links;
    unsigned callbacks;
} rig;

static inline size_t rig_row_ints(enum row row)
{
    return row == ROW_WILD ? 2 * ITEMS : ITEMS;
}

static inline void CL_CALLBACK rig_count_callback(const char *text, const void *info,
                                                  size_t size_bytes, void *user)
{
    (void)text, (void)info, (void)size_bytes, (void)user;
    __atomic_fetch_add(&rig.callbacks, 1, __ATOMIC_RELAXED);
}

static inline cl_mem rig_create_mem(enum row row)
{
    cl_int err = CL_SUCCESS;
    cl_buffer_region region = {sizeof(int) * (row * ROW_INTS + ROW_START),
                               sizeof(int) * rig_row_ints(row)};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 1};
    cl_mem mem =
        row < ROW_SOURCE
            ? clCreateSubBuffer(rig.whole, row == ROW_IN ? CL_MEM_READ_ONLY : 0,
                                CL_BUFFER_CREATE_TYPE_REGION, &region, &err)
            : clCreateImage(cl.context, CL_MEM_USE_HOST_PTR,
                            &(cl_image_format){CL_R, CL_SIGNED_INT32}, &shape, rig.rows[row], &err);
    assert_cl(err);
    return mem;
}

/* Findings go to the file "findings", in a scratch folder. */
static inline int rig_set_up(void **state)
{
    assert_int_equal(scratch_enter(state), 0);
    setenv("BELAY_JSON", "findings", 1);
    setenv("BELAY_LOG", "/dev/null", 1);
    cl_int err = CL_SUCCESS;
    assert_cl(clGetPlatformIDs(1, &cl.platform, NULL));
    assert_cl(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    cl.context = clCreateContext(NULL, 1, &cl.device, rig_count_callback, NULL, &err);
    cl.queue = opencl_queue(0);
    static _Alignas(128) int memory[ROW_DATA][ROW_INTS];
    rig.whole = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, sizeof memory[0] * ROW_SOURCE,
                               memory, &err);
    assert_cl(err);
    for (enum row row = 0; row < ROW_DATA; row++) {
        rig.rows[row] = memory[row] + ROW_START;
        rig.mems[row] = rig_create_mem(row);
    }
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
    rig.links = (void **)clSVMAlloc(cl.context, flags, 3 * sizeof(void *), 0);
    rig.links[0] = rig.rows[ROW_DATA] = clSVMAlloc(cl.context, flags, ITEMS * sizeof(int), 0);
    rig.links[1] = NULL;
    rig.links[2] = clSVMAlloc(cl.context, flags, ITEMS * sizeof(int), 0);
    clSVMFree(cl.context, rig.links[2]);
    return 0;
}

static inline int rig_tear_down(void **state)
{
    for (enum row row = 0; row < ROW_DATA; row++)
        assert_cl(clReleaseMemObject(rig.mems[row]));
    assert_cl(clReleaseMemObject(rig.whole));
    clSVMFree(cl.context, rig.links[0]);
    clSVMFree(cl.context, (void *)rig.links);
    return opencl_tear_down(state) || scratch_leave(state);
}

/* `kernels` starts on line 2. */
static inline cl_program rig_build(const char *kernels)
{
    char *source = text_format("#include \"prelude.cl\"\n%s", kernels);
    cl_program program = opencl_program(source, "-w -cl-std=CL2.0 -I " CASES_DIR);
    free(source);
    return program;
}

static inline void rig_bind(cl_kernel kernel, cl_int bad)
{
    static const cl_int given[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (enum row row = 0; row <= ROW_WILD; row++)
        opencl_set_mem(kernel, row, row == ROW_MAYBE && bad ? NULL : rig.mems[row]);
    assert_cl(clSetKernelArg(kernel, ARG_SHARED, GROUP_ITEMS * sizeof(cl_int), NULL));
    assert_cl(clSetKernelArgSVMPointer(kernel, ARG_SVM, (const void *)rig.links));
    assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *),
                                  (const void *)rig.links));
    assert_cl(clSetKernelArg(kernel, ARG_GIVEN, sizeof given, given));
    opencl_set_mem(kernel, ARG_SOURCE, rig.mems[ROW_SOURCE]);
    opencl_set_mem(kernel, ARG_TARGET, rig.mems[ROW_TARGET]);
    assert_cl(clSetKernelArg(kernel, ARG_BAD, sizeof bad, &bad));
}

/* Returns whether the command completed. If not, it has checked the other signs of a failure. */
static inline bool rig_launch(cl_kernel kernel, cl_int bad, const int64_t wild[ITEMS])
{
    for (enum row row = 0; row < ROW_COUNT; row++)
        for (int i = row == ROW_DATA ? 0 : -ROW_START;
             i < (row == ROW_DATA ? ITEMS : ROW_INTS - ROW_START); i++)
            rig.rows[row][i] = (size_t)i < rig_row_ints(row) ? 1 : CANARY;
    if (wild)
        memcpy(rig.rows[ROW_WILD], wild, ITEMS * sizeof *wild);
    rig_bind(kernel, bad);
    unsigned callbacks = __atomic_load_n(&rig.callbacks, __ATOMIC_RELAXED);
    cl_event event = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS},
                                     &(size_t){GROUP_ITEMS}, 0, NULL, &event));
    bool is_complete = clFinish(cl.queue) == CL_SUCCESS;
    assert_true(is_complete ? opencl_status(event) == CL_COMPLETE : opencl_status(event) < 0);
    assert_true(is_complete || __atomic_load_n(&rig.callbacks, __ATOMIC_RELAXED) > callbacks);
    assert_cl(clReleaseEvent(event));
    assert_cl(clFinish(cl.queue));
    for (enum row row = 0; row < ROW_DATA; row++)
        for (int i = -ROW_START; i < ROW_INTS - ROW_START; i++)
            if ((size_t)i >= rig_row_ints(row) && rig.rows[row][i] != CANARY)
                fail_msg("int %d of argument %u has changed", i, row);
    return is_complete;
}

/* An array of the findings about a kernel so far, for the caller to release. */
static inline json_t *rig_findings(const char *kernel)
{
    json_t *findings = json_array();
    FILE *file = fopen("findings", "re");
    for (json_t *finding; file && (finding = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));) {
        const char *name =
            json_string_value(json_object_get(json_object_get(finding, "kernel"), "name"));
        assert_non_null(name);
        if (!strcmp(name, kernel))
            json_array_append(findings, finding);
        json_decref(finding);
    }
    if (file)
        fclose(file);
    return findings;
}

#endif
