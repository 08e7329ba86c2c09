// A library registered fork handlers before OpenCL was first used. They unmap its scratch pages and free a block
// that has been uploaded.
// expect: none
#include "case.h"
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int *table;

static void release_memory(void)
{
    EXPECT(munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096) == 0);
    free(table);
    table = NULL;
}

int main(void)
{
    pthread_atfork(release_memory, release_memory, release_memory);
    begin_correct();
    cl_mem buffer = zero_buffer(64);
    table = iota(64);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64 * sizeof(int), table, 0, NULL, NULL));
    CL(clFinish(queue));
    pid_t child = fork();
    if (!child) _exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    EXPECT(read_int(buffer, 63) == 63);
    return end();
}
