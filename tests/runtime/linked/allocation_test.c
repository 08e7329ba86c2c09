/* A whole program's worth of calls, with each allocation failing in turn. The call that meets the
 * failure succeeds or is refused with a reason, and then succeeds when it is made again. */
#include <stdatomic.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "report/refusal.h"
#include "runtime/runtime.h"
#include "support/check.h"

static const cl_icd_dispatch *api;
static unsigned refusal_count;

static struct scene {
    cl_device_id device, parts[2];
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer, part, image;
    cl_sampler sampler;
    cl_program source, program;
    cl_kernel kernel, clone;
    cl_event gate, done;
    void *svm, *view;
    int result;
    atomic_bool has_ended;
} scene;

static bool is_to_repeat(cl_int err)
{
    if (!err)
        return false;
    assert_false(alloc_is_failure_pending());
    assert_non_null(refusal_take());
    assert_int_equal(refusal_count++, 0);
    return true;
}

/* Each makes a call until it succeeds. The second's call stores its error in `err`. */
#define CALL(call)                                                                                 \
    while (is_to_repeat(api->call)) {                                                              \
    }
#define MAKE(handle, call)                                                                         \
    while (scene.handle = api->call, is_to_repeat(err)) {                                          \
    }

static void CL_CALLBACK note_end(cl_context context, void *unused)
{
    (void)context, (void)unused;
    scene.has_ended = true;
}

static void CL_CALLBACK ignore_event(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

static void CL_CALLBACK add_ten(void *args)
{
    **(int **)args += 10;
}

static void make_memory(void)
{
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_int err = CL_SUCCESS;
    CALL(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &scene.device, NULL))
    CALL(clGetDeviceInfo(scene.device, CL_DEVICE_EXTENSIONS, 0, NULL, NULL))
    CALL(clCreateSubDevices(scene.device, halves, 2, scene.parts, NULL))
    MAKE(context, clCreateContext(NULL, 1, scene.parts, NULL, NULL, &err))
    CALL(clSetContextDestructorCallback(scene.context, note_end, NULL))
    MAKE(queue, clCreateCommandQueue(scene.context, scene.parts[0], 0, &err))
    MAKE(buffer, clCreateBuffer(scene.context, CL_MEM_COPY_HOST_PTR, 4, &(int){1}, &err))
    MAKE(part, clCreateSubBuffer(scene.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                 &(cl_buffer_region){0, 4}, &err))
    MAKE(image,
         clCreateImage2D(scene.context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 2, 2, 0, NULL, &err))
    MAKE(sampler, clCreateSamplerWithProperties(scene.context, NULL, &err))
    do
        scene.svm = api->clSVMAlloc(scene.context, 0, 4, 0);
    while (is_to_repeat(!scene.svm));
}

static void make_kernels(void)
{
    const char *source = "kernel void add(global int *p, int n) { *p += n; }";
    cl_int err = CL_SUCCESS;
    MAKE(source, clCreateProgramWithSource(scene.context, 1, &source, NULL, &err))
    CALL(clCompileProgram(scene.source, 0, NULL, "-DX", 0, NULL, NULL, NULL, NULL))
    do {
        api->clReleaseProgram(scene.program);
        scene.program =
            api->clLinkProgram(scene.context, 0, NULL, NULL, 1, &scene.source, NULL, NULL, &err);
    } while (is_to_repeat(err));
    CALL(clCreateKernelsInProgram(scene.program, 1, &scene.kernel, NULL))
    CALL(clSetKernelArg(scene.kernel, 0, sizeof(cl_mem), (void *)&scene.part))
    CALL(clSetKernelArg(scene.kernel, 1, sizeof(int), &(int){100}))
    CALL(clSetKernelExecInfo(scene.kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof scene.svm,
                             (void *)&scene.svm))
    MAKE(clone, clCloneKernel(scene.kernel, &err))
}

static void run_commands(void)
{
    cl_int err = CL_SUCCESS;
    const void *place = (const void *)&scene.buffer;
    MAKE(gate, clCreateUserEvent(scene.context, &err))
    CALL(clEnqueueTask(scene.queue, scene.clone, 1, &scene.gate, &scene.done))
    CALL(clSetEventCallback(scene.done, CL_COMPLETE, ignore_event, NULL))
    CALL(clEnqueueNativeKernel(scene.queue, add_ten, (void *)&scene.buffer, sizeof(cl_mem), 1,
                               &scene.buffer, &place, 0, NULL, NULL))
    MAKE(view, clEnqueueMapBuffer(scene.queue, scene.buffer, CL_FALSE, CL_MAP_READ, 0, 4, 0, NULL,
                                  NULL, &err))
    CALL(clEnqueueUnmapMemObject(scene.queue, scene.buffer, scene.view, 0, NULL, NULL))
    CALL(clEnqueueSVMFree(scene.queue, 1, &scene.svm, NULL, NULL, 0, NULL, NULL))
    CALL(clSetUserEventStatus(scene.gate, CL_COMPLETE))
    CALL(
        clEnqueueReadBuffer(scene.queue, scene.buffer, CL_TRUE, 0, 4, &scene.result, 0, NULL, NULL))
}

static void release_everything(void)
{
    const cl_int results[] = {
        api->clReleaseEvent(scene.gate),       api->clReleaseEvent(scene.done),
        api->clReleaseKernel(scene.kernel),    api->clReleaseKernel(scene.clone),
        api->clReleaseProgram(scene.source),   api->clReleaseProgram(scene.program),
        api->clReleaseSampler(scene.sampler),  api->clReleaseMemObject(scene.image),
        api->clReleaseMemObject(scene.buffer), api->clReleaseMemObject(scene.part),
        api->clReleaseDevice(scene.parts[0]),  api->clReleaseDevice(scene.parts[1]),
        api->clReleaseContext(scene.context),  api->clReleaseCommandQueue(scene.queue),
    };
    for (size_t i = 0; i < COUNT(results); i++)
        assert_int_equal(results[i], CL_SUCCESS);
    /* Anything leaked would hold the context. */
    for (int tries = 0; !scene.has_ended && tries < 100000; tries++)
        usleep(100);
    assert_true(scene.has_ended);
}

/* Whether the failure came to pass. */
static bool play(long successes)
{
    scene = (struct scene){0};
    refusal_count = 0;
    alloc_fail_after(successes);
    make_memory();
    make_kernels();
    run_commands();
    bool has_failed = !alloc_is_failure_pending();
    alloc_fail_after(-1);
    /* A launch can also run out of memory once it has been enqueued. */
    cl_int status = CL_QUEUED;
    api->clGetEventInfo(scene.done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                        NULL);
    assert_int_equal(scene.result, status == CL_COMPLETE ? 111 : 11);
    assert_true(status == CL_COMPLETE || refusal_count);
    release_everything();
    return has_failed;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    api = runtime_dispatch();
    play(-1); /* fills the cache */
    unsigned refusals = 0;
    for (long successes = 0; play(successes); successes++)
        refusals += refusal_count;
    print_message("%u failures were refused\n", refusals);
    assert_true(refusals > 40);
}

int main(void)
{
    setenv("BELAY_THREADS", "2", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
