// A kernel that came from a binary writes a buffer that was created CL_MEM_READ_ONLY. The specification leaves
// that undefined, but drivers make the write and real programs rely on it. It may be warned of, so that check is
// off here; it must not vanish.
// expect: none
// options: --checks=default,-read-only-write
#include "case.h"

static cl_program program;

// Builds a kernel, and then builds it again from its binary, as a program with a kernel cache does.
static cl_kernel kernel_from_binary(const char *source, const char *name)
{
    program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CL(err);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    size_t size = 0;
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CL(clReleaseProgram(program));
    program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, &err);
    CL(err);
    free(binary);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &err);
    CL(err);
    return owned_kernels[kernel_count++] = kernel;
}

int main(void)
{
    begin_correct();
    int zeros[64] = {0};
    cl_mem buffer = own(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &err));
    cl_kernel fill = kernel_from_binary("kernel void fill(global int *a) { a[get_global_id(0)] = 7; }", "fill");
    ARG(fill, 0, buffer);
    launch(fill, 64, 8);
    EXPECT(read_int(buffer, 0) == 7);
    CL(clReleaseProgram(program));
    return end();
}
