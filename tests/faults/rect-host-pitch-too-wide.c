// A tile is read with the whole matrix's pitch into memory that holds only the tile.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t zero[3] = {0}, region[3] = {4 * sizeof(int), 4, 1}, pitch = 16 * sizeof(int);
    cl_mem matrix = iota_buffer(256);
    int *tile = malloc(16 * sizeof *tile);
    CL(clEnqueueReadBufferRect(queue, matrix, CL_TRUE, zero, zero, region, pitch, 0, fixed ? 0 : pitch, 0, tile, 0, NULL, NULL)); // FAULT
    EXPECT(tile[15] == 51);
    free(tile);
    return end();
}
