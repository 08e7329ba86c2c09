// The first item of every work-group adds to one global total without an atomic.
// expect: data-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(1024), total = zero_buffer(1);
    cl_kernel kernel = load_kernel("sum");
    ARG(kernel, 0, in);
    ARG(kernel, 1, total);
    launch(kernel, 1024, 16);
    EXPECT(read_int(total, 0) == 1023 * 1024 / 2);
    return end();
}
