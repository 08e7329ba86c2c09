// A row pointer is cast to int4 although the row pitch is not a multiple of four ints.
// expect: misaligned-access
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int pitch = fixed ? 8 : 7;
    cl_mem rows = iota_buffer(16 * pitch), heads = zero_buffer(16 * 4);
    cl_kernel kernel = load_kernel("double_row_heads");
    ARG(kernel, 0, rows);
    ARG(kernel, 1, heads);
    ARG(kernel, 2, pitch);
    launch(kernel, 16, 4);
    EXPECT(read_int(heads, 5) == 2 * (pitch + 1));
    return end();
}
