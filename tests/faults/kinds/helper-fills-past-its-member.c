// A helper is given a struct's array of 4 words, and the length of that in bytes.
// expect: member-overrun
// says: reaches element 4 of an array inside a struct
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem out = zero_buffer(16);
    int words = fixed ? 4 : 16;
    cl_kernel kernel = load_kernel("prepare");
    ARG(kernel, 0, out);
    ARG(kernel, 1, words);
    launch(kernel, 16, 16);
    EXPECT(read_int(out, 3) == 3 + 10);
    return end();
}
