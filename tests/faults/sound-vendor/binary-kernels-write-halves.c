// Two launches of a kernel that came from a binary fill the two halves of one buffer, on an out-of-order queue.
// They share no byte, so they need no order, and both halves must be filled.
// expect: none
// options: --checks=default
#include "case.h"

enum { N = 1 << 18,
       ROUNDS = 40 };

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
    cl_command_queue_properties offered = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL));
    cl_command_queue unordered =
        clCreateCommandQueue(context, device, offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err);
    CL(err);
    cl_kernel fill = kernel_from_binary(
        "kernel void fill(global int *a, int first, int value) { a[first + get_global_id(0)] = value; }", "fill");
    cl_mem buffer = zero_buffer(N);
    ARG(fill, 0, buffer);
    for (int round = 1; round <= ROUNDS; round++) {
        cl_event start = clCreateUserEvent(context, &err);
        CL(err);
        ARG(fill, 2, round);
        for (int first = 0; first < N; first += N / 2) {
            ARG(fill, 1, first);
            CL(clEnqueueNDRangeKernel(unordered, fill, 1, NULL, &(size_t){N / 2}, NULL, 1, &start, NULL));
        }
        CL(clSetUserEventStatus(start, CL_COMPLETE));
        CL(clFinish(unordered));
        CL(clReleaseEvent(start));
        EXPECT(read_int(buffer, 0) == round && read_int(buffer, N - 1) == round);
    }
    CL(clReleaseCommandQueue(unordered));
    CL(clReleaseProgram(program));
    return end();
}
