// Two sub-buffers lie end to end, and a kernel keeps a begin and an end pointer for each in a private array. The
// end of the first is also the start of the second, but end[-1] is still the last element of the first.
// expect: none
#include "case.h"

static cl_mem part_of(cl_mem whole, size_t first, size_t count)
{
    cl_buffer_region region = {first * sizeof(int), count * sizeof(int)};
    return own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err));
}

int main(void)
{
    begin_correct();
    int count = 1024;
    cl_mem whole = iota_buffer(2 * count), last = zero_buffer(2);
    cl_mem front = part_of(whole, 0, count), back = part_of(whole, count, count);
    cl_kernel kernel = load_kernel("last_of_each");
    ARG(kernel, 0, front);
    ARG(kernel, 1, back);
    ARG(kernel, 2, count);
    ARG(kernel, 3, last);
    launch(kernel, 2, 2);
    EXPECT(read_int(last, 0) == count - 1);
    EXPECT(read_int(last, 1) == 2 * count - 1);
    return end();
}
