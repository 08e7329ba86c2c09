// The destination was freed before the call was made.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(300);
    int *result = malloc(300 * sizeof *result);
    if (!fixed) free(result);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 300 * sizeof(int), result, 0, NULL, NULL)); // FAULT
    EXPECT(result[299] == 299);
    if (fixed) free(result);
    return end();
}
