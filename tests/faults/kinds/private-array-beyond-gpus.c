// Each work-item keeps a megabyte of scratch space in a private array.
// expect: portability
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(2);
    cl_kernel kernel = build_kernel("kernel void note(global int *a) { int seen[FIXED ? 256 : 262144], i = get_global_id(0);"
                                    "seen[a[i]] = 7; a[i] = seen[i]; }",
                                    "note");
    ARG(kernel, 0, data);
    launch(kernel, 2, 1); // FAULT
    EXPECT(read_int(data, 1) == 7);
    return end();
}
