// The kernel's struct has gained a member, and the host's has not.
// expect: out-of-bounds
// says: 'struct body' takes 16 bytes in the kernel, but the buffer has 12 for each of 64
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem bodies = zero_buffer((size_t)64 * (fixed ? 4 : 3));
    cl_kernel kernel = build_kernel("struct body { int id, age, kind, mass; };\n"
                                    "kernel void grow(global struct body *b) { b[get_global_id(0)].age++; }",
                                    "grow");
    ARG(kernel, 0, bodies);
    launch(kernel, 64, 16); // FAULT
    EXPECT(read_int(bodies, 63 * 4 + 1) == 1);
    return end();
}
