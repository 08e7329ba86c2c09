// The test of the id lets one too many through. The buffer happens to have the size of 128 packed triples.
// expect: out-of-bounds
// says: the index is 96 and the valid ones are 0 to 95
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem points = zero_buffer((size_t)96 * 4);
    int count = 96;
    cl_kernel kernel = build_kernel("kernel void lift(global int3 *p, int count) {\n"
                                    "    int i = get_global_id(0);\n"
                                    "    if (FIXED ? i < count : i <= count) p[i] = 1;\n"
                                    "}",
                                    "lift");
    ARG(kernel, 0, points);
    ARG(kernel, 1, count);
    launch(kernel, 128, 64); // FAULT
    EXPECT(read_int(points, 95 * 4) == 1);
    return end();
}
