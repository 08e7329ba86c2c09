// The range is rounded up from 96 structs to 128, which looks just like a host's struct of 12 bytes.
// expect: out-of-bounds
// says: if the range was rounded up from 96
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem bodies = zero_buffer((size_t)96 * 4);
    cl_kernel kernel = build_kernel("struct body { int id, age, kind, mass; };\n"
                                    "kernel void grow(global struct body *b) { b[get_global_id(0)].age++; }",
                                    "grow");
    ARG(kernel, 0, bodies);
    launch(kernel, fixed ? 96 : 128, fixed ? 32 : 64); // FAULT
    EXPECT(read_int(bodies, 95 * 4 + 1) == 1);
    return end();
}
