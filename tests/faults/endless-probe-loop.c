// Linear probing never ends because the table is full and the key is not in it.
// expect: kernel-timeout
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int key = fixed ? 40 : 400;
    cl_mem table = iota_buffer(64), found = zero_buffer(1);
    cl_kernel kernel = load_kernel("find");
    ARG(kernel, 0, table);
    ARG(kernel, 1, found);
    ARG(kernel, 2, key);
    launch(kernel, 1, 1);
    EXPECT(read_int(found, 0) == 40);
    return end();
}
