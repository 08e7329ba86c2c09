// The destination is the last of many small blocks that were freed, more than glibc's cache of them holds.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(10);
    int *volatile blocks[32];
    for (int i = 0; i < 32; i++) blocks[i] = malloc(10 * sizeof(int));
    for (int i = 0; i < 32 - fixed; i++) free(blocks[i]);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 10 * sizeof(int), blocks[31], 0, NULL, NULL)); // FAULT
    if (fixed) free(blocks[31]);
    return end();
}
