/* Launches that fault and go on running. Each case has a process of its own, and they run side by
 * side, since each takes seconds whatever the machine's speed. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "shadow/findings.h"

enum { ITEMS = 64, POLL_US = 20000, LONGER_THAN_LIMIT_SECONDS = 7 };

/* `data` holds ITEMS zeros, `none` is null, and the host may write `*stop` at any time. Where all
 * work-items wait, the first must be the one to fault, since the others may not start. */
#define KERNEL                                                                                     \
    "kernel void k(global int *data, global volatile int *none, global volatile int *stop,\n"      \
    "              read_only image2d_t image) {\n"                                                 \
    "    size_t id = get_global_id(0), i = id;\n"                                                  \
    "    %s\n"                                                                                     \
    "}\n"

static const struct shape {
    const char *name, *body, *kind;
    size_t groups;
    enum { STOPPED_BY_BELAY, STOPPED_BY_HOST } end;
} shapes[] =
    {
        {"writes", "for (;; i += 64) data[i] = 1;", "out-of-bounds", 4, STOPPED_BY_BELAY},
        {"null", "while (!none[id]) {}", "null-access", 1, STOPPED_BY_BELAY},
        {"barriers",
         "local int found; found = 0; i *= data[id + 64 * (id < 9)] + 1;"
         "for (bool ends = false; !ends; i++) { if (id == 40 && data[i]) found = 1;"
         "barrier(CLK_LOCAL_MEM_FENCE); ends = found; barrier(CLK_LOCAL_MEM_FENCE); }",
         "out-of-bounds", 1, STOPPED_BY_BELAY},
        {"image", "while (!read_imagei(image, (int2)(i++, 0)).x) {}", "out-of-bounds", 1,
         STOPPED_BY_BELAY},
        {"one_fault", "data[0] = data[64 - id]; while (!*stop) {}", "out-of-bounds", 1,
         STOPPED_BY_HOST},
        {"misaligned", "while (!*stop) i += *(global volatile int *)((global char *)data + 1);",
         "misaligned-access", 1, STOPPED_BY_HOST},
        {"lasting_overrun", "while (!*stop) i += ((global volatile int *)data)[64 - id];",
         "out-of-bounds", 1, STOPPED_BY_HOST},
        {"flag_past_end", "while (!((global volatile int *)data)[64]) {}", "out-of-bounds", 1,
         STOPPED_BY_BELAY},
        {"brief_faults",
         "if (get_local_id(0) || *stop) return; i = data[id + 64];"
         "for (int k = 0; k < 100000; k++) i += *stop; if (i == -1) *data = 1;",
         "out-of-bounds", 1 << 20, STOPPED_BY_HOST},
},
  *shape;

static cl_event start(volatile int *stop)
{
    char *source = text_format(KERNEL, shape->body);
    cl_kernel kernel = opencl_kernel(source, "-w", "k");
    static int pixels[ITEMS];
    cl_image_desc extent = {CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 1};
    cl_mem data = opencl_buffer(NULL, ITEMS * sizeof(int)),
           image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_SIGNED_INT32}, &extent, pixels, NULL);
    opencl_set_mem(kernel, 0, data);
    opencl_set_mem(kernel, 1, NULL);
    assert_cl(clSetKernelArgSVMPointer(kernel, 2, (const void *)stop));
    opencl_set_mem(kernel, 3, image);
    cl_event event = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS * shape->groups},
                                     &(size_t){ITEMS}, 0, NULL, &event));
    assert_cl(clFlush(cl.queue));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(data));
    assert_cl(clReleaseMemObject(image));
    free(source);
    return event;
}

static void await_early_report(void)
{
    json_t *finding = NULL;
    while (!(finding = json_load_file(FINDINGS_FILE, JSON_DISABLE_EOF_CHECK, NULL)))
        usleep(POLL_US);
    assert_string_equal(finding_text(finding, "kind"), shape->kind);
    assert_non_null(strstr(finding_text(finding, "message"), "still running"));
    json_decref(finding);
}

static void check_shape(void **state)
{
    (void)state;
    volatile int *stop = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *stop, 0);
    *stop = 0;
    cl_event event = start(stop);
    await_early_report();
    if (shape->end == STOPPED_BY_HOST) {
        sleep(LONGER_THAN_LIMIT_SECONDS);
        *stop = 1;
    }
    assert_int_equal(clFinish(cl.queue) == CL_SUCCESS, shape->end == STOPPED_BY_HOST);
    assert_int_equal(opencl_status(event) == CL_COMPLETE, shape->end == STOPPED_BY_HOST);
    json_t *findings = findings_take(),
           *last = json_array_get(findings, json_array_size(findings) - 1);
    assert_string_equal(finding_text(last, "kind"),
                        shape->end == STOPPED_BY_HOST ? shape->kind : "kernel-timeout");
    json_decref(findings);
    assert_cl(clReleaseEvent(event));
    clSVMFree(cl.context, (void *)stop);
}

static int set_up(void **state)
{
    return findings_set_up_for("default", state);
}

static int run_case(size_t number, const char *simd)
{
    shape = &shapes[number];
    const struct CMUnitTest tests[] = {{.name = shape->name, .test_func = check_shape}};
    return setenv("BELAY_SIMD", simd, 1) || setenv("BELAY_THREADS", "2", 1) ||
           cmocka_run_group_tests_name(simd, tests, set_up, findings_tear_down);
}

int main(void)
{
    /* The first shape runs on the scalar path too. */
    for (size_t i = 0; i <= COUNT(shapes); i++)
        if (fork() == 0)
            return run_case(i % COUNT(shapes), i < COUNT(shapes) ? "auto" : "off");
    size_t passed = 0;
    for (int status; wait(&status) > 0;)
        passed += status == 0;
    return passed != COUNT(shapes) + 1;
}
