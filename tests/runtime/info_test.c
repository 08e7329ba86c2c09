/* Platform, device and context, and the size protocol of every query. */
#include <CL/cl_icd.h>

#include "support/opencl.h"

typedef cl_int (*query_function)(void *handle, cl_uint name, size_t capacity, void *out,
                                 size_t *size_out);

/* Walks a range of names with a NULL, a short and an exact buffer. Returns how many answered. */
static unsigned walk(query_function query, void *handle, cl_uint first, cl_uint last)
{
    unsigned answered = 0;
    for (cl_uint name = first; name <= last; name++) {
        size_t size = SIZE_MAX, again = SIZE_MAX;
        if (query(handle, name, 0, NULL, &size)) {
            assert_true(size == SIZE_MAX);
            continue;
        }
        answered++;
        char *answer = calloc(1, size + 1);
        answer[size] = 0x55;
        if (size)
            assert_int_equal(query(handle, name, size - 1, answer, NULL), CL_INVALID_VALUE);
        assert_cl(query(handle, name, size, answer, &again));
        assert_int_equal(again, size);
        assert_int_equal(answer[size], 0x55);
        free(answer);
    }
    assert_int_equal(query(handle, 0xDEAD, 0, NULL, NULL), CL_INVALID_VALUE);
    return answered;
}

#define WALK(query, handle, first, last) walk((query_function)(query), handle, first, last)

static void every_query_follows_the_size_protocol(void **state)
{
    (void)state;
    cl_mem image =
        clCreateImage2D(cl.context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 4, 4, 0, NULL, NULL);
    cl_sampler sampler = clCreateSamplerWithProperties(cl.context, NULL, NULL);
    cl_program program = opencl_program("kernel void k(int n) {}", NULL);
    cl_kernel kernel = opencl_kernel_of(program, "k");
    cl_event event = opencl_user_event();
    assert_int_equal(WALK(clGetPlatformInfo, cl.platform, 0x900, 0x920), 9);
    assert_int_equal(WALK(clGetDeviceInfo, cl.device, 0x1000, 0x1072), 110);
    assert_int_equal(WALK(clGetContextInfo, cl.context, 0x1080, 0x1083), 4);
    assert_int_equal(WALK(clGetCommandQueueInfo, cl.queue, 0x1090, 0x1098), 6);
    assert_int_equal(WALK(clGetMemObjectInfo, image, 0x1100, 0x110A), 11);
    assert_int_equal(WALK(clGetImageInfo, image, 0x1110, 0x111A), 11);
    assert_int_equal(WALK(clGetSamplerInfo, sampler, 0x1150, 0x1158), 6);
    assert_int_equal(WALK(clGetProgramInfo, program, 0x1160, 0x116B), 12);
    assert_int_equal(WALK(clGetKernelInfo, kernel, 0x1190, 0x1195), 6);
    assert_int_equal(WALK(clGetEventInfo, event, 0x11D0, 0x11D4), 5);
    assert_cl(clReleaseEvent(event));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
    assert_cl(clReleaseSampler(sampler));
    assert_cl(clReleaseMemObject(image));
}

static void no_dispatch_slot_is_null(void **state)
{
    (void)state;
    void *const *slots = *(void *const *const *)cl.device;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof(void *); i++)
        assert_non_null(slots[i]);
}

static void the_device_is_a_cpu_of_belay(void **state)
{
    (void)state;
    char name[16];
    cl_uint count = 1;
    assert_cl(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "Belay");
    assert_int_equal(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count),
                     CL_DEVICE_NOT_FOUND);
    assert_int_equal(count, 0);
    assert_cl(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count));
    assert_int_equal(count, 1);
    assert_int_equal(clGetDeviceIDs(cl.platform, 1 << 20, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
}

static void absent_features_give_the_spec_s_errors(void **state)
{
    (void)state;
    cl_int err = CL_SUCCESS;
    assert_null(clCreatePipe(cl.context, 0, 4, 4, NULL, &err));
    assert_int_equal(err, CL_INVALID_OPERATION);
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    assert_null(clCreateCommandQueueWithProperties(cl.context, cl.device, on_device, &err));
    assert_int_equal(err, CL_INVALID_QUEUE_PROPERTIES);
    assert_int_equal(clSetDefaultDeviceCommandQueue(cl.context, cl.device, NULL),
                     CL_INVALID_OPERATION);
    assert_null(clCreateFromGLBuffer(cl.context, 0, 1, &err));
    assert_int_equal(err, CL_INVALID_CONTEXT);
}

static void CL_CALLBACK append_digit(cl_context context, void *data)
{
    static int calls;
    (void)context;
    *(int *)data = ++calls;
}

static void a_context_ends_with_its_last_object(void **state)
{
    (void)state;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)cl.platform, 0};
    cl_context_properties echo[3] = {0};
    int first = 0, second = 0;
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    assert_cl(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof echo, echo, NULL));
    assert_memory_equal(echo, properties, sizeof echo);
    assert_cl(clSetContextDestructorCallback(context, append_digit, &first));
    assert_cl(clSetContextDestructorCallback(context, append_digit, &second));
    cl_mem buffer = clCreateBuffer(context, 0, 4, NULL, NULL);
    assert_cl(clReleaseContext(context));
    assert_int_equal(first, 0);
    assert_cl(clReleaseMemObject(buffer));
    assert_int_equal(second, 1);
    assert_int_equal(first, 2);
}

static void sub_devices_share_out_the_compute_units(void **state)
{
    (void)state;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0};
    const cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 3, 0, 0};
    const cl_device_partition_property equal[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    const cl_device_partition_property whole[] = {CL_DEVICE_PARTITION_EQUALLY, 4, 0};
    cl_device_id parts[2], parent = NULL;
    cl_uint count = 0;
    assert_int_equal(clCreateSubDevices(cl.device, too_many, 2, parts, NULL),
                     CL_INVALID_DEVICE_PARTITION_COUNT);
    assert_int_equal(clCreateSubDevices(cl.device, whole, 2, parts, NULL),
                     CL_DEVICE_PARTITION_FAILED);
    assert_int_equal(clCreateSubDevices(cl.device, equal, 2, parts, NULL), CL_INVALID_VALUE);
    assert_cl(clCreateSubDevices(cl.device, counts, 2, parts, NULL));
    assert_cl(clCreateSubDevices(parts[1], equal, 0, NULL, &count));
    assert_int_equal(count, 3);
    assert_cl(clGetDeviceInfo(parts[0], CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id),
                              (void *)&parent, NULL));
    assert_ptr_equal(parent, cl.device);
    assert_cl(clReleaseDevice(parts[0]));
    assert_cl(clReleaseDevice(parts[1]));
    assert_cl(clReleaseDevice(cl.device));
    assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof count, &count, NULL));
    assert_int_equal(count, 4);
}

int main(void)
{
    setenv("BELAY_THREADS", "4", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_query_follows_the_size_protocol),
        cmocka_unit_test(no_dispatch_slot_is_null),
        cmocka_unit_test(the_device_is_a_cpu_of_belay),
        cmocka_unit_test(absent_features_give_the_spec_s_errors),
        cmocka_unit_test(a_context_ends_with_its_last_object),
        cmocka_unit_test(sub_devices_share_out_the_compute_units),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
