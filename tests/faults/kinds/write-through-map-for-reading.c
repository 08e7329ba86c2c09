// A table is mapped to be inspected, and an entry is mended through the same pointer.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1000, bytes = n * sizeof(int);
    cl_mem table = iota_buffer(n);
    cl_map_flags flags = fixed ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
    int *view = clEnqueueMapBuffer(queue, table, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, NULL); // FAULT
    if (view[123] != 0) view[123] = 0; // FAULT
    CL(clEnqueueUnmapMemObject(queue, table, view, 0, NULL, NULL));
    EXPECT(read_int(table, 123) == 0);
    return end();
}
