/* Kernels from SPIR-V have checks too. Debian's PoCL takes none; PoCL 7 and Intel's runtime do. */
#include "base/file.h"
#include "portable/logged.h"

static void spirv_is_checked_with_its_constants(void **state)
{
    (void)state;
    OWNED struct text il = {0};
    assert_true(file_read(MODULES "/specialised.spv", 1 << 20, &il));
    char version[256] = "";
    clGetDeviceInfo(cl.device, CL_DEVICE_IL_VERSION, sizeof version, version, NULL);
    if (!strstr(version, "SPIR-V"))
        skip();
    cl_program program = clCreateProgramWithIL(cl.context, il.bytes, il.length, NULL);
    assert_cl(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){1}));
    assert_cl(clSetProgramSpecializationConstant(program, 3, 8, &(cl_ulong){40}));
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_ulong results[2];
    cl_mem out = opencl_buffer(NULL, sizeof results);
    cl_kernel kernel = opencl_kernel_of(program, "stored");
    opencl_set_mem(kernel, 0, out);
    assert_cl(opencl_launch(kernel, 3, 1));
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    opencl_read(out, results, sizeof results);
    assert_int_equal(results[1], 41);
    assert_mentions(take_log(), "work-item (2,0,0) writes 8 bytes at offset 16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(spirv_is_checked_with_its_constants)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
