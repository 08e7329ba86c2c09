// The last chunk of a download is as long as the others, deep inside a large heap block.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t chunk = 1 << 18, n = 3 * chunk - 1;
    cl_mem buffer = iota_buffer(chunk);
    int *all = malloc(n * sizeof *all);
    for (size_t done = 0; done < n; done += chunk) {
        size_t count = fixed && n - done < chunk ? n - done : chunk;
        CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), all + done, 0, NULL, NULL)); // FAULT
    }
    EXPECT(all[n - 1] == (int)chunk - 2);
    free(all);
    return end();
}
