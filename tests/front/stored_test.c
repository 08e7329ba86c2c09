/* Programs on their way from stored bytes to a launch: a binary from the first release, SPIR-V, and
 * kernels that are compiled apart. */
#include <CL/cl.h>

#include "base/file.h"
#include "support/check.h"

enum { ITEM_COUNT = 8 };

static cl_device_id device;
static cl_context context;

static struct text read_fixture(const char *path)
{
    struct text bytes = {0};
    assert_true(file_read(path, 1 << 20, &bytes));
    return bytes;
}

/* With a NULL `out`, the kernel has no argument. */
static void launch(cl_program program, const char *name, size_t count, cl_ulong *out)
{
    size_t size_bytes = count * sizeof *out;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, size_bytes, NULL, NULL);
    if (out)
        assert_int_equal(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_SUCCESS);
    assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_int_equal(clFinish(queue), CL_SUCCESS);
    if (out)
        assert_int_equal(
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size_bytes, out, 0, NULL, NULL),
            CL_SUCCESS);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseKernel(kernel);
}

static void run(cl_program program, cl_ulong out[ITEM_COUNT])
{
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    launch(program, "stored", ITEM_COUNT, out);
}

static void runs_a_binary_of_the_first_release(void **state)
{
    (void)state;
    struct text binary = read_fixture(FIXTURES "/stored-0.1.0.bin");
    const unsigned char *bytes = (const unsigned char *)binary.bytes;
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &binary.length, &bytes, NULL, NULL);
    text_free(&binary);
    cl_ulong out[ITEM_COUNT];
    run(program, out);
    static const cl_ulong expected[] = {1061, 1049, 1037, 1025, 1053, 1041, 1029, 1017};
    assert_memory_equal(out, expected, sizeof expected);
    clReleaseProgram(program);
}

/* Each kernel is compiled from only the part of the program that it reaches. */
static void kernels_agree_on_program_variables(void **state)
{
    (void)state;
    const char *source =
        "constant int unused = 1, seven = 7; static global int first = 1;\n"
        "constant int *global pointer = &seven;\n"
        "int count(void) { static global int calls; return ++calls; }\n"
        "static int helper(void) { static global long hidden[9]; return ++hidden[8]; }\n"
        "kernel void other(void) { helper(); first = count() + 10; }\n"
        "kernel void stored(global ulong *out) { if (!get_global_id(0)) { int mine;\n"
        "  out[0] = first, out[1] = count(), out[2] = *pointer;\n"
        "  private int *volatile foreign = &mine + (1 << 28); out[3] = !!to_private(foreign); } }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL), CL_SUCCESS);
    cl_ulong out[ITEM_COUNT];
    launch(program, "other", 1, NULL);
    launch(program, "stored", ITEM_COUNT, out);
    assert_memory_equal(out, ((cl_ulong[]){11, 2, 7, 1}), 4 * sizeof *out);
    clReleaseProgram(program);
}

static void specialises_spirv_in_either_byte_order(void **state)
{
    (void)state;
    struct text il = read_fixture(MODULES "/specialised.spv");
    for (int order = 0; order < 2; order++) {
        cl_program program = clCreateProgramWithIL(context, il.bytes, il.length, NULL);
        cl_ulong out[ITEM_COUNT];
        run(program, out);
        assert_int_equal(out[7], 0);
        cl_uchar small = 200;
        cl_ulong large = 1ULL << 40;
        assert_int_equal(clSetProgramSpecializationConstant(program, 1, 1, &small), CL_SUCCESS);
        run(program, out);
        assert_int_equal(out[7], 11);
        assert_int_equal(clSetProgramSpecializationConstant(program, 2, 1, &small), CL_SUCCESS);
        assert_int_equal(clSetProgramSpecializationConstant(program, 3, 8, &large), CL_SUCCESS);
        assert_int_equal(clSetProgramSpecializationConstant(program, 3, 1, &small),
                         CL_INVALID_VALUE);
        assert_int_equal(clSetProgramSpecializationConstant(program, 4, 1, &small),
                         CL_INVALID_SPEC_ID);
        run(program, out);
        assert_int_equal(out[7], large + small);
        clReleaseProgram(program);
        for (uint32_t *word = (uint32_t *)il.bytes; (char *)word < il.bytes + il.length; word++)
            *word = __builtin_bswap32(*word);
    }
    assert_null(clCreateProgramWithIL(context, il.bytes, il.length - 9, NULL));
    text_free(&il);
}

static void check_module(const char *path, const char *options, const cl_ulong expected[ITEM_COUNT])
{
    struct text il = read_fixture(path);
    cl_program program = clCreateProgramWithIL(context, il.bytes, il.length, NULL);
    text_free(&il);
    assert_int_equal(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_SUCCESS);
    cl_ulong out[ITEM_COUNT];
    launch(program, "stored", ITEM_COUNT, out);
    assert_memory_equal(out, expected, sizeof out);
    clReleaseProgram(program);
}

static void spirv_may_subscript_before_it_tests(void **state)
{
    (void)state;
    check_module(MODULES "/hoisted.spv", "", (cl_ulong[]){10, 11, 12, 13, 5, 5, 5, 5});
}

static void spirv_sub_groups_choose_between_structs(void **state)
{
    (void)state;
    static const cl_ulong expected[] = {0, 1, 2, 3, 40, 50, 60, 70};
    check_module(MODULES "/nested.spv", "", expected);
    check_module(MODULES "/nested.spv", "-cl-opt-disable", expected);
}

int main(void)
{
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 1;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_a_binary_of_the_first_release),
        cmocka_unit_test(kernels_agree_on_program_variables),
        cmocka_unit_test(specialises_spirv_in_either_byte_order),
        cmocka_unit_test(spirv_may_subscript_before_it_tests),
        cmocka_unit_test(spirv_sub_groups_choose_between_structs),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    clReleaseContext(context);
    return failures;
}
