// A row of a pending rect upload is changed; changing the padding between rows is fine.
// expect: host-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t zero[3] = {0}, region[3] = {4 * sizeof(int), 4, 1};
    cl_mem tile = zero_buffer(16);
    int *matrix = iota(32);
    CL(clEnqueueWriteBufferRect(queue, tile, CL_FALSE, zero, zero, region, 0, 0, 8 * sizeof(int), 0, matrix, 0, NULL, NULL)); // FAULT
    matrix[fixed ? 12 : 11] = -1;
    EXPECT(read_int(tile, 7) == 11);
    CL(clFinish(queue));
    free(matrix);
    return end();
}
