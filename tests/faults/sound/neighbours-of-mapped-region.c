// While the middle of a buffer is mapped, a command fills the part after it, and a second mapping the part before.
// expect: none
#include "case.h"

enum { PART_BYTES = 1024 };

static int *map_part(cl_mem buffer, size_t index)
{
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, index * PART_BYTES, PART_BYTES, 0, NULL, NULL,
                                   &err);
    CL(err);
    return view;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(768);
    int *middle = map_part(buffer, 1);
    CL(clEnqueueFillBuffer(queue, buffer, &(int){3}, sizeof(int), 2 * PART_BYTES, PART_BYTES, 0, NULL, NULL));
    int *first = map_part(buffer, 0);
    first[255] = 1;
    middle[0] = 2;
    CL(clEnqueueUnmapMemObject(queue, buffer, middle, 0, NULL, NULL));
    CL(clEnqueueUnmapMemObject(queue, buffer, first, 0, NULL, NULL));
    EXPECT(read_int(buffer, 255) == 1 && read_int(buffer, 256) == 2 && read_int(buffer, 512) == 3);
    return end();
}
