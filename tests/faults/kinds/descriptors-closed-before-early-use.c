// A daemon closes all descriptors and opens files of its own. Later it uses a count before its read has ended.
// expect: host-race
// needs: perf events
#include "case.h"
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    int first[8], count = 0;
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof first, first, 0, NULL, NULL));
    CL(clFinish(queue));
    closefrom(3);
    int files[16];
    for (int k = 0; k < 16; k++) files[k] = open("/dev/null", O_RDONLY);
    CL(clEnqueueReadBuffer(queue, data, fixed, 9 * sizeof count, sizeof count, &count, 0, NULL, NULL));
    printf("count %d\n", count); // FAULT
    CL(clFinish(queue));
    for (int k = 0; k < 16; k++)
        if (close(files[k])) fail("a file was closed");
    EXPECT(count == 9);
    return end();
}
