// A pointer is moved far outside its buffer and brought back before it is dereferenced.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    int first_row = 1 << 20, last_row = first_row + 63;
    cl_mem rows = iota_buffer(64), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("reverse_rows");
    ARG(kernel, 0, rows);
    ARG(kernel, 1, out);
    ARG(kernel, 2, first_row);
    ARG(kernel, 3, last_row);
    launch(kernel, 64, 16);
    EXPECT(read_int(out, 0) == 63 && read_int(out, 63) == 0);
    return end();
}
