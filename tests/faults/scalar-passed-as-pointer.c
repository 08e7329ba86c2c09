// A fill is given its pattern's value where the pattern's address belongs.
// expect: host-inaccessible
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t pattern = 42;
    cl_mem buffer = zero_buffer(2);
    CL(clEnqueueFillBuffer(queue, buffer, fixed ? &pattern : (void *)pattern, sizeof pattern, 0, sizeof pattern, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, 0) == 42);
    return end();
}
