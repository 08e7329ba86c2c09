/* Refusals name their cause in words. */
#include <string.h>

#include "report/refusal.h"
#include "runtime/runtime.h"
#include "support/check.h"

static const cl_icd_dispatch *api;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static int set_up(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *in, local int *tile, global int *out) {}";
    cl_device_id device = NULL;
    api = runtime_dispatch();
    api->clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    context = api->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = api->clCreateCommandQueue(context, device, 0, NULL);
    program = api->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return api->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    return api->clReleaseProgram(program) || api->clReleaseCommandQueue(queue) ||
           api->clReleaseContext(context);
}

static void assert_refused(cl_int err, cl_int wanted, const char *words)
{
    const char *reason = refusal_take();
    assert_int_equal(err, wanted);
    if (!reason || !strstr(reason, words))
        fail_msg("'%s' is not in '%s'", words, reason ? reason : "");
}

static cl_int launch(cl_kernel kernel, size_t global, size_t local)
{
    return api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

static void a_launch_names_the_argument_or_the_size(void **state)
{
    (void)state;
    cl_kernel kernel = api->clCreateKernel(program, "k", NULL);
    cl_mem buffer = api->clCreateBuffer(context, 0, 4, NULL, NULL);
    api->clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL);
    api->clSetKernelArg(kernel, 1, 4, NULL);
    assert_refused(launch(kernel, 1, 1), CL_INVALID_KERNEL_ARGS,
                   "argument 2 of kernel 'k', 'out', was never set");
    assert_refused(api->clSetKernelArg(kernel, 2, 4, (void *)&buffer), CL_INVALID_ARG_SIZE,
                   "takes a cl_mem of 8 bytes, but arg_size is 4");
    api->clSetKernelArg(kernel, 2, sizeof(cl_mem), (void *)&buffer);
    assert_refused(launch(kernel, 1000, 48), CL_INVALID_WORK_GROUP_SIZE,
                   "local size 48 does not divide global size 1000");
    api->clSetKernelArg(kernel, 1, SIZE_MAX, NULL);
    assert_refused(launch(kernel, 1, 1), CL_OUT_OF_RESOURCES, "local memory, but the device has");
    api->clReleaseMemObject(buffer);
    assert_refused(launch(kernel, 1, 1), CL_INVALID_KERNEL_ARGS, "'out', has been released");
    void *shared = api->clSVMAlloc(context, 0, 4, 0);
    api->clSetKernelArgSVMPointer(kernel, 2, shared);
    api->clSVMFree(context, shared);
    assert_refused(launch(kernel, 1, 1), CL_INVALID_KERNEL_ARGS, "SVM that has been freed");
    api->clReleaseKernel(kernel);
}

static void a_bad_handle_is_told_apart_without_reading_it(void **state)
{
    (void)state;
    cl_mem parent = api->clCreateBuffer(context, 0, 4, NULL, NULL);
    cl_mem part = api->clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){0, 4}, NULL);
    const cl_int invalid = CL_INVALID_MEM_OBJECT;
    assert_refused(api->clRetainMemObject(NULL), invalid, "is NULL");
    assert_refused(api->clRetainMemObject((cl_mem)((char *)part + 8)), invalid, "not a handle");
    assert_refused(api->clRetainMemObject((cl_mem)queue), invalid, "another type");
    assert_int_equal(api->clReleaseMemObject(parent), CL_SUCCESS);
    assert_refused(api->clReleaseMemObject(parent), invalid, "more often than it was retained");
    assert_int_equal(api->clReleaseMemObject(part), CL_SUCCESS);
    assert_refused(api->clRetainMemObject(parent), invalid, "has been released");
    assert_ptr_equal(*(const cl_icd_dispatch **)parent, api);
}

static void a_failed_build_gives_its_first_error(void **state)
{
    (void)state;
    const char *source = "#warning first\nkernel void k() { missing = 1; }";
    cl_program broken = api->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_refused(api->clBuildProgram(broken, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
                   "undeclared identifier 'missing'");
    api->clReleaseProgram(broken);
}

static void a_wait_behind_a_released_user_event_ends(void **state)
{
    (void)state;
    cl_event gate = api->clCreateUserEvent(context, NULL), marker = NULL;
    api->clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker);
    api->clReleaseEvent(gate);
    assert_refused(api->clWaitForEvents(1, &marker), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                   "ended with the error");
    assert_int_equal(api->clFinish(queue), CL_SUCCESS);
    api->clReleaseEvent(marker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_names_the_argument_or_the_size),
        cmocka_unit_test(a_bad_handle_is_told_apart_without_reading_it),
        cmocka_unit_test(a_failed_build_gives_its_first_error),
        cmocka_unit_test(a_wait_behind_a_released_user_event_ends),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
