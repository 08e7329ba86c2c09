// The kernel's source is a command-line argument, which lies above the main thread's first frame.
// expect: none
#include "case.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    static char source[20000] = "kernel void increment(global int *a) { a[get_global_id(0)]++; }";
    // The hard case is one that starts in that frame's page, which depends on the random layout.
    bool is_close = argc > 1 && (uintptr_t)argv[1] / 4096 == (uintptr_t)argv / 4096;
    char tries[2] = {argc > 1 ? (char)(argv[2][0] + 1) : 'A'};
    if (!is_close && tries[0] < 'z') {
        memset(source + strlen(source), ' ', sizeof source - strlen(source) - 1);
        execl("/proc/self/exe", argv[0], source, tries, (char *)NULL);
        fail("exec");
    }
    begin_correct();
    cl_mem buffer = zero_buffer(16);
    cl_kernel kernel = build_kernel(argv[1], "increment");
    ARG(kernel, 0, buffer);
    launch(kernel, 16, 16);
    EXPECT(read_int(buffer, 15) == 1);
    return end();
}
