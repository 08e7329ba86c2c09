// Source text is copied without its NUL and passed without a length.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    static const char text[] = "kernel void nothing(void) {}";
    size_t length = sizeof text - 1;
    const char *source = memcpy(malloc(length), text, length);
    cl_program program = clCreateProgramWithSource(context, 1, &source, fixed ? &length : NULL, &err); // FAULT
    CL(err);
    if (program) CL(clReleaseProgram(program));
    free((void *)source);
    return end();
}
