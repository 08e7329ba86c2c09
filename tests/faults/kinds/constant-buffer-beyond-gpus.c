// A table of 256 KiB is passed as a constant argument.
// expect: portability
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64), table = iota_buffer(65536);
    cl_kernel kernel = build_kernel("#if FIXED\n#define constant global const\n#endif\n"
                                    "kernel void look_up(global int *a, constant int *table)"
                                    "{ a[get_global_id(0)] = table[1000 * a[get_global_id(0)]]; }",
                                    "look_up");
    ARG(kernel, 0, data);
    ARG(kernel, 1, table);
    launch(kernel, 64, 64); // FAULT
    EXPECT(read_int(data, 63) == 63000);
    return end();
}
