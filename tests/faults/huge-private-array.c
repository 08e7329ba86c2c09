// Each work-item declares a private scratch array sized for the largest imaginable input (64 MiB).
// expect: stack-overflow
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 64;
    cl_mem data = iota_buffer(4);
    cl_kernel kernel = load_kernel("triangular");
    ARG(kernel, 0, data);
    ARG(kernel, 1, n);
    launch(kernel, 4, 4);
    EXPECT(read_int(data, 3) == 6);
    return end();
}
