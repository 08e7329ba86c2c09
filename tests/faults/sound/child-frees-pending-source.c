// A forked child frees and unmaps its own copies of memory that the parent is still uploading.
// expect: none
#include "case.h"
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(128);
    int *block = iota(64), *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_event gate = stall_queue();
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 256, block, 0, NULL, NULL));
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 256, 256, page, 0, NULL, NULL));
    pid_t child = fork();
    if (!child) {
        free(block);
        _exit(munmap(page, 4096));
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    resume_queue(gate);
    EXPECT(read_int(buffer, 63) == 63);
    free(block);
    return end();
}
