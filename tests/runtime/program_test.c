/* Programs and kernels: building, linking, arguments and launches. */
#include "support/opencl.h"

static const char add_source[] =
    "kernel void add(global int *restrict p, const int n) { p[get_global_id(0)] += n; }";

/* Runs a kernel with the arguments of `add` on one zero, and releases it. */
static int run_once(cl_kernel kernel, int n)
{
    int result = 0;
    cl_mem buffer = opencl_buffer(NULL, sizeof result);
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof n, &n));
    assert_cl(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    assert_cl(clReleaseKernel(kernel));
    opencl_read(buffer, &result, sizeof result);
    assert_cl(clReleaseMemObject(buffer));
    return result;
}

static cl_program reload(cl_program program, bool is_damaged, cl_int wanted)
{
    size_t size = 0;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    size -= is_damaged ? size / 2 : 0;
    cl_int status = 1, err = 1;
    cl_program copy = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size,
                                                (const unsigned char **)&binary, &status, &err);
    free(binary);
    assert_int_equal(status, wanted);
    assert_int_equal(err, wanted);
    return copy;
}

static void a_binary_runs_like_its_source(void **state)
{
    (void)state;
    cl_program program = opencl_program(add_source, NULL);
    reload(program, true, CL_INVALID_BINARY);
    cl_program copy = reload(program, false, CL_SUCCESS);
    assert_cl(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(run_once(opencl_kernel_of(copy, "add"), 5), 5);
    assert_cl(clReleaseProgram(program));
    assert_cl(clReleaseProgram(copy));
}

static void objects_link_with_headers_and_libraries(void **state)
{
    (void)state;
    cl_program header = opencl_source("int triple(int n);");
    cl_program callee = opencl_source("int triple(int n) { return 3 * n; }");
    cl_program caller = opencl_source("#include \"lib/triple.h\"\n"
                                      "kernel void k(global int *p, int n) { *p = triple(n); }");
    const char *name = "lib/triple.h";
    cl_int err = CL_SUCCESS;
    assert_null(clLinkProgram(cl.context, 0, NULL, NULL, 1, &caller, NULL, NULL, &err));
    assert_int_equal(err, CL_INVALID_OPERATION);
    assert_cl(clCompileProgram(caller, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    assert_cl(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program failed = clLinkProgram(cl.context, 0, NULL, NULL, 1, &caller, NULL, NULL, &err);
    assert_int_equal(err, CL_LINK_PROGRAM_FAILURE);
    char log[1024];
    assert_cl(
        clGetProgramBuildInfo(failed, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, "triple"));
    cl_program library =
        clLinkProgram(cl.context, 0, NULL, "-create-library", 1, &callee, NULL, NULL, NULL);
    cl_program whole = clLinkProgram(cl.context, 0, NULL, NULL, 2, (cl_program[]){caller, library},
                                     NULL, NULL, NULL);
    assert_int_equal(run_once(opencl_kernel_of(whole, "k"), 5), 15);
    const cl_program all[] = {header, callee, caller, failed, library, whole};
    for (size_t i = 0; i < COUNT(all); i++)
        assert_cl(clReleaseProgram(all[i]));
}

static void a_rebuild_leaves_a_waiting_launch_its_code(void **state)
{
    (void)state;
    cl_program program = opencl_program("kernel void k(global int *p, int n) { *p = N; }", "-DN=1");
    cl_kernel kernel = opencl_kernel_of(program, "k");
    int result = 0;
    cl_mem buffer = opencl_buffer(NULL, sizeof result);
    cl_event gate = opencl_user_event();
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof result, &result));
    assert_cl(clEnqueueTask(cl.queue, kernel, 1, &gate, NULL));
    assert_int_equal(clBuildProgram(program, 0, NULL, "-DN=2", NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clBuildProgram(program, 0, NULL, "-DN=2", NULL, NULL));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    opencl_read(buffer, &result, sizeof result);
    assert_int_equal(result, 1);
    assert_int_equal(run_once(opencl_kernel_of(program, "k"), 0), 2);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(clCreateKernelsInProgram(program, 0, NULL, NULL),
                     CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseProgram(program));
}

static void a_launch_and_a_clone_keep_the_arguments_of_their_moment(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(add_source, NULL, "add");
    int result = 0;
    cl_mem buffer = opencl_buffer(NULL, sizeof result);
    cl_event gate = opencl_user_event();
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), &(int){1}));
    cl_kernel clone = clCloneKernel(kernel, NULL);
    assert_cl(clEnqueueTask(cl.queue, kernel, 1, &gate, NULL));
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), &(int){10}));
    assert_cl(opencl_launch(kernel, 1, 0));
    assert_cl(opencl_launch(clone, 1, 0));
    assert_cl(opencl_launch(kernel, 0, 0));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    opencl_read(buffer, &result, sizeof result);
    assert_int_equal(result, 12);
    assert_cl(clReleaseMemObject(buffer));
    assert_int_not_equal(opencl_launch(clone, 1, 0), CL_SUCCESS);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseKernel(clone));
    assert_cl(clReleaseKernel(kernel));
}

static void a_kernel_describes_itself_and_finds_its_program(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(add_source, "-cl-kernel-arg-info", "add");
    char text[128];
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_program program = NULL;
    assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "int*");
    assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                 &qualifiers, NULL));
    assert_int_equal(qualifiers, CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_cl(
        clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL));
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    assert_string_equal(text, add_source);
    assert_cl(clReleaseKernel(kernel));
}

static void svm_is_reached_through_arguments_and_declared_pointers(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel("kernel void k(global ulong *p) { *(global int *)*p = 7; }",
                                     "-cl-std=CL3.0", "k");
    int **table = (int **)clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 0);
    int *cell = table[1] = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, (void *)&table), CL_INVALID_ARG_VALUE);
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, (void *)&table[1]));
    assert_cl(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof cell, (void *)&cell));
    assert_cl(opencl_launch(kernel, 1, 0));
    assert_cl(clFinish(cl.queue));
    assert_int_equal(*cell, 7);
    clSVMFree(cl.context, cell);
    clSVMFree(cl.context, (void *)table);
    assert_int_not_equal(opencl_launch(kernel, 1, 0), CL_SUCCESS);
    assert_cl(clReleaseKernel(kernel));
}

static void each_device_has_its_own_build_and_inherits_its_parent_s(void **state)
{
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id devices[3] = {cl.device};
    assert_cl(clCreateSubDevices(cl.device, halves, 2, &devices[1], NULL));
    opencl_tear_down(state);
    cl.context = clCreateContext(NULL, 3, devices, NULL, NULL, NULL);
    cl_program program = opencl_source("kernel void k(global int *p, int n) { *p = N; }");
    assert_cl(clBuildProgram(program, 1, &devices[0], "-DN=1", NULL, NULL));
    assert_cl(clBuildProgram(program, 1, &devices[2], "-DN=2", NULL, NULL));
    for (int i = 1; i <= 2; i++) {
        cl_build_status status = CL_BUILD_NONE;
        assert_cl(clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof status,
                                        &status, NULL));
        assert_int_equal(status, CL_BUILD_SUCCESS);
        cl.queue = clCreateCommandQueue(cl.context, devices[i], 0, NULL);
        assert_int_equal(run_once(opencl_kernel_of(program, "k"), 0), i);
        assert_cl(clReleaseCommandQueue(cl.queue));
        assert_cl(clReleaseDevice(devices[i]));
    }
    assert_cl(clReleaseProgram(program));
    cl.queue = opencl_queue(0);
}

static void argument_names_need_their_option_among_others(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(add_source, "-DX", "add");
    assert_int_equal(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
                     CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("BELAY_THREADS", "2", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_binary_runs_like_its_source),
        cmocka_unit_test(objects_link_with_headers_and_libraries),
        cmocka_unit_test(a_rebuild_leaves_a_waiting_launch_its_code),
        cmocka_unit_test(a_launch_and_a_clone_keep_the_arguments_of_their_moment),
        cmocka_unit_test(a_kernel_describes_itself_and_finds_its_program),
        cmocka_unit_test(svm_is_reached_through_arguments_and_declared_pointers),
        cmocka_unit_test(argument_names_need_their_option_among_others),
        cmocka_unit_test(each_device_has_its_own_build_and_inherits_its_parent_s),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
