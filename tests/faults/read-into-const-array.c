// The expected and actual arrays are mixed up, so a read targets read-only memory.
// expect: host-inaccessible
#include "case.h"

static const int expected[8] = {0, 1, 2, 3, 4, 5, 6, 7};
static int actual[8];

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(8);
    void *target = fixed ? actual : (void *)expected;
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof actual, target, 0, NULL, NULL)); // FAULT
    EXPECT(memcmp(actual, expected, sizeof actual) == 0);
    return end();
}
