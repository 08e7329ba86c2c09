// An optional buffer is passed as NULL, but the kernel reads it regardless.
// expect: null-access
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64), bias = NULL;
    cl_kernel kernel = load_kernel("double_and_bias");
    ARG(kernel, 0, data);
    ARG(kernel, 1, bias);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 21) == 42);
    return end();
}
