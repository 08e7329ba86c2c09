// Room for a program's binary is sized by the pointer to its size.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_program program;
    size_t size;
    CL(clGetKernelInfo(increment_kernel(), CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(fixed ? size : sizeof &size);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)); // FAULT
    free(binary);
    return end();
}
