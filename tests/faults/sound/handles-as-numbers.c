// Numbers that equal handles are passed to a kernel from a binary: a buffer's of another context, a mapped buffer's
// and a released buffer's. The kernel gets only the numbers.
// expect: none
#include "case.h"
#include <stdint.h>

static cl_kernel through_binary(cl_kernel original, const char *name)
{
    cl_program program;
    size_t size = 0;
    CL(clGetKernelInfo(original, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, &err);
    free(binary);
    CL(clBuildProgram(program, 1, &device, "-w", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &err);
    CL(clReleaseProgram(program));
    return owned_kernels[kernel_count++] = kernel;
}

static void stamp(cl_kernel kernel, cl_mem out, cl_mem named)
{
    cl_ulong id = (uintptr_t)named;
    ARG(kernel, 0, out);
    ARG(kernel, 1, id);
    launch(kernel, 1, 1);
    EXPECT(read_int(out, 0) == (int)(id % 1000));
}

int main(void)
{
    begin_correct();
    const char *source = "kernel void stamp(global int *out, ulong id) { *out = id % 1000; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CL(clBuildProgram(program, 1, &device, "-w", NULL, NULL));
    cl_kernel original = owned_kernels[kernel_count++] = clCreateKernel(program, "stamp", &err);
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    cl_mem out = zero_buffer(1), mapped = zero_buffer(1), foreign = clCreateBuffer(other, 0, 4, NULL, &err);

    void *view = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &err);
    stamp(through_binary(original, "stamp"), out, mapped);
    CL(clEnqueueUnmapMemObject(queue, mapped, view, 0, NULL, NULL));
    stamp(through_binary(original, "stamp"), out, foreign);
    CL(clReleaseMemObject(foreign));
    stamp(through_binary(original, "stamp"), out, foreign);
    CL(clReleaseContext(other));
    CL(clReleaseProgram(program));
    return end();
}
