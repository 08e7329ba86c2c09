// A kernel spreads one byte over a word with as_uint((uchar4)(0x36)), as the key padding of HMAC does.
// All four bytes of the constant must reach the result.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem key = iota_buffer(16), padded = zero_buffer(16);
    cl_kernel kernel = load_kernel("pad_key");
    ARG(kernel, 0, key);
    ARG(kernel, 1, padded);
    launch(kernel, 16, 16);
    for (int i = 0; i < 16; i++) EXPECT(read_int(padded, i) == (i ^ 0x36363636));
    return end();
}
