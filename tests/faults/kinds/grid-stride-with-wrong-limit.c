// A grid-stride loop is given the size of another array as its limit. The global size is not at fault.
// expect: out-of-bounds
// says: the argument 'n', 120, is larger than the buffer's 100 elements
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = zero_buffer(100);
    cl_kernel kernel = build_kernel("kernel void number(global int *a, int n) {\n"
                                    "    for (int i = get_global_id(0); i < n; i += get_global_size(0)) a[i] = i;\n"
                                    "}",
                                    "number");
    int n = fixed ? 100 : 120;
    ARG(kernel, 0, data);
    ARG(kernel, 1, n);
    launch(kernel, 256, 16); // FAULT
    EXPECT(read_int(data, 99) == 99);
    return end();
}
