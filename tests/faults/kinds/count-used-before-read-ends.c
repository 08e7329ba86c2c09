// A count is read into a local variable without blocking, and used at once.
// expect: host-race
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    int count = 0;
    CL(clEnqueueReadBuffer(queue, data, fixed, 9 * sizeof count, sizeof count, &count, 0, NULL, NULL));
    printf("count %d\n", count); // FAULT
    CL(clFinish(queue));
    EXPECT(count == 9);
    return end();
}
