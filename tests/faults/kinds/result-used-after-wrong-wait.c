// Of two reads, the host waits for the first, and looks at the second's result while that is still held up.
// expect: host-race
// needs: perf events
// sanitizer: no
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 8192, bytes = n * sizeof(int);
    cl_mem data = iota_buffer(n);
    int *first = calloc(1, bytes), *second = calloc(1, bytes);
    cl_event has_first;
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, first, 0, NULL, &has_first));
    cl_event gate = stall_queue();
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, second, 0, NULL, NULL));
    CL(clWaitForEvents(1, &has_first));
    if (fixed) resume_queue(gate);
    int sum = first[3000] + second[3000]; // FAULT
    printf("sum %d\n", sum);
    if (!fixed) resume_queue(gate);
    if (second[3000] != 3000) fail("the read was lost");
    EXPECT(sum == 6000);
    CL(clReleaseEvent(has_first));
    free(first);
    free(second);
    return end();
}
