/* What an imitated device refuses, and what it just allows. Usage: imitate_limits nvidia|minimum */
#include <stdio.h>

#include "support/opencl.h"

static const char one_store[] = "kernel void k(global int *a) { a[0] = get_local_size(0); }";

static cl_int build(const char *source, const char *options)
{
    cl_program program = opencl_source(source);
    cl_int err = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    assert_cl(clReleaseProgram(program));
    return err;
}

/* The kernel's first argument is a buffer of that size, and any second is local memory. */
static cl_int launch(const char *source, const char *options, size_t buffer_bytes,
                     size_t local_bytes, const size_t global[3], const size_t local[3])
{
    cl_kernel kernel = opencl_kernel(source, options, "k");
    cl_mem buffer = opencl_buffer(NULL, buffer_bytes);
    opencl_set_mem(kernel, 0, buffer);
    if (local_bytes)
        assert_cl(clSetKernelArg(kernel, 1, local_bytes, NULL));
    cl_int err = clEnqueueNDRangeKernel(cl.queue, kernel, 3, NULL, global, local, 0, NULL, NULL);
    assert_cl(clFinish(cl.queue));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return err;
}

static cl_int launch_group(size_t x, size_t y, size_t z)
{
    return launch(one_store, "", 4, 0, (size_t[]){x, y, z}, (size_t[]){x, y, z});
}

static cl_int launch_one(const char *source, size_t buffer_bytes, size_t local_bytes)
{
    return launch(source, "", buffer_bytes, local_bytes, (size_t[]){1, 1, 1}, NULL);
}

static cl_int create_image(size_t width, cl_channel_order order, cl_mem buffer)
{
    cl_int err;
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, 1, .mem_object = buffer};
    cl_mem image =
        clCreateImage(cl.context, 0, &(cl_image_format){order, CL_FLOAT}, &desc, NULL, &err);
    if (image)
        assert_cl(clReleaseMemObject(image));
    return err;
}

static bool has_svm(cl_svm_mem_flags flags)
{
    void *block = clSVMAlloc(cl.context, flags, 64, 0);
    bool is_given = block;
    clSVMFree(cl.context, block);
    return is_given;
}

static void test_nvidia_groups(void **state)
{
    (void)state;
    assert_cl(launch_group(1024, 1, 1));
    assert_cl(launch_group(1, 1, 64));
    assert_int_equal(launch_group(2048, 1, 1), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch_group(64, 32, 1), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch_group(1, 1, 65), CL_INVALID_WORK_ITEM_SIZE);
    assert_int_equal(
        launch(one_store, "-cl-std=CL3.0", 4, 0, (size_t[]){9, 1, 1}, (size_t[]){4, 1, 1}),
        CL_INVALID_WORK_GROUP_SIZE);
    /* The device's own choice keeps within them too: a store past the buffer fails the launch. */
    assert_cl(launch("kernel void k(global int *a) { a[get_local_size(2) > 64] = 1; }", "", 4, 0,
                     (size_t[]){1, 1, 1 << 16}, NULL));
}

static void test_nvidia_kernel_memory(void **state)
{
    (void)state;
    static const char shared[] = "kernel void k(global int *a, local int *l)"
                                 "{ local int own[256]; own[*a] = l[0] = 1; *a = own[0]; }";
    assert_cl(launch_one(shared, 4, 47 << 10));
    assert_int_equal(launch_one(shared, 4, (47 << 10) + 1), CL_OUT_OF_RESOURCES);
    static const char tables[] = "constant int c[C] = {1}; kernel void k(global int *a)"
                                 "{ local int l[L]; l[*a] = c[*a]; *a = l[1] + sin(*a * 1e9f); }";
    assert_cl(build(tables, "-DL=12288 -DC=16384"));
    assert_int_equal(build(tables, "-DL=12289 -DC=16384"), CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(build(tables, "-DL=12288 -DC=16385"), CL_BUILD_PROGRAM_FAILURE);
    assert_cl(launch_one("kernel void k(constant int *a) {}", 64 << 10, 0));
    assert_int_equal(launch_one("kernel void k(constant int *a) {}", 65 << 10, 0),
                     CL_OUT_OF_RESOURCES);
    assert_int_equal(
        launch_one("kernel void k(global int *a) { int p[1 << 18]; p[*a] = 1; *a = p[1]; }", 4, 0),
        CL_OUT_OF_RESOURCES);
}

static void test_nvidia_language(void **state)
{
    (void)state;
    static const char macros[] =
        "#if defined cl_khr_fp16 || defined cl_khr_subgroup_shuffle || defined __opencl_c_subgroups"
        " || defined __opencl_c_generic_address_space || !defined cl_khr_fp64"
        " || !defined cl_nv_pragma_unroll || !__IMAGE_SUPPORT__"
        " || (__OPENCL_C_VERSION__ == 300) != defined __opencl_c_fp64\n#error\n#endif\n"
        "kernel void k(global double *a) { *a = sqrt(*a); }";
    assert_cl(build(macros, ""));
    assert_cl(build(macros, "-cl-std=CL3.0"));
    assert_int_equal(build(one_store, "-cl-std=CL2.0"), CL_BUILD_PROGRAM_FAILURE);
    static const char *const lacking[] = {
        "kernel void k(global half *a) { half h = *a; *a = h * h; }",
        "kernel void k(global int *a) { *a = get_sub_group_size(); }",
        "kernel void k(global int *a) { *a = work_group_reduce_add(1); }",
        "kernel void k(global int *a) { int *p = a; *p = 1; }",
        "global int n; kernel void k(global int *a) { *a = n; }",
    };
    for (size_t i = 0; i < COUNT(lacking); i++)
        assert_int_equal(build(lacking[i], "-cl-std=CL3.0"), CL_BUILD_PROGRAM_FAILURE);
    cl_int err;
    assert_null(clCreateProgramWithIL(cl.context, "\3\2\43\7", 4, &err));
    assert_int_equal(err, CL_INVALID_OPERATION);
}

static void test_nvidia_objects(void **state)
{
    (void)state;
    cl_int err;
    cl_mem buffer = opencl_buffer(NULL, 4096);
    assert_null(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){128, 4}, &err));
    assert_int_equal(err, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_cl(clReleaseMemObject(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                                   &(cl_buffer_region){512, 4}, &err)));
    assert_cl(create_image(32768, CL_R, NULL));
    assert_int_equal(create_image(32769, CL_R, NULL), CL_INVALID_IMAGE_SIZE);
    assert_int_equal(create_image(16, CL_DEPTH, NULL), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_int_equal(create_image(16, CL_R, buffer), CL_INVALID_OPERATION);
    assert_cl(clReleaseMemObject(buffer));
    assert_true(has_svm(CL_MEM_READ_WRITE));
    assert_false(has_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER));
}

static void test_minimum_kernels(void **state)
{
    (void)state;
    assert_int_equal(launch_group(2, 1, 1), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(launch("kernel void k(global int *a) { a[get_local_size(0) - 1] = 1; }", "", 4, 0,
                     (size_t[]){4096, 1, 1}, NULL));
    assert_int_equal(
        launch_one("kernel void k(global int *a) { local int l[8193]; l[*a] = 1; }", 4, 0),
        CL_OUT_OF_RESOURCES);
    assert_int_equal(build("kernel void k(global double *a) { *a = 1; }", ""),
                     CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(build("kernel void k(read_only image2d_t a) {}", ""),
                     CL_BUILD_PROGRAM_FAILURE);
    assert_cl(build("#ifdef __IMAGE_SUPPORT__\n#error\n#endif\n"
                    "kernel void k(global int *a) { atomic_add(a, (long)*a >> 40); }",
                    "-cl-std=CL3.0"));
}

static void CL_CALLBACK do_nothing(void *unused)
{
    (void)unused;
}

static void test_minimum_objects(void **state)
{
    (void)state;
    cl_int err;
    assert_null(clCreateBuffer(cl.context, 0, (32 << 20) + 1, NULL, &err));
    assert_int_equal(err, CL_INVALID_BUFFER_SIZE);
    cl_mem buffers[4];
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_non_null(buffers[i] = clCreateBuffer(cl.context, 0, 32 << 20, NULL, NULL));
    assert_null(clCreateBuffer(cl.context, 0, 1, NULL, &err));
    assert_int_equal(err, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseMemObject(clCreateBuffer(cl.context, 0, 32 << 20, NULL, NULL)));
    assert_int_equal(create_image(1, CL_R, NULL), CL_INVALID_OPERATION);
    assert_false(has_svm(CL_MEM_READ_WRITE));
    assert_null(
        clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err));
    assert_int_equal(err, CL_INVALID_QUEUE_PROPERTIES);
    assert_int_equal(
        clEnqueueNativeKernel(cl.queue, do_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL),
        CL_INVALID_OPERATION);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest nvidia[] = {
        cmocka_unit_test(test_nvidia_groups), cmocka_unit_test(test_nvidia_kernel_memory),
        cmocka_unit_test(test_nvidia_language), cmocka_unit_test(test_nvidia_objects)};
    const struct CMUnitTest minimum[] = {cmocka_unit_test(test_minimum_objects),
                                         cmocka_unit_test(test_minimum_kernels)};
    if (argc > 1 && !strcmp(argv[1], "minimum"))
        return cmocka_run_group_tests(minimum, opencl_set_up, opencl_tear_down);
    return cmocka_run_group_tests(nvidia, opencl_set_up, opencl_tear_down);
}
