// A thread fills and frees several of glibc's heaps, which glibc then unmaps. The program maps pools as many
// language runtimes do, with MAP_NORESERVE, and some land at those addresses. They are fresh memory, not freed blocks.
// expect: none
// cflags: -pthread
#include "case.h"
#include <pthread.h>
#include <sys/mman.h>

enum { BLOCKS = 3000,
       BLOCK_BYTES = 125000,
       POOLS = 32,
       POOL_BYTES = 16 << 20 };

static void *churn(void *unused)
{
    static void *volatile blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(BLOCK_BYTES);
    for (int i = BLOCKS - 1; i >= 0; i--) free(blocks[i]);
    return unused;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(1024);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, churn, NULL) == 0);
    pthread_join(thread, NULL);
    for (int i = 0; i < POOLS; i++) {
        char *pool = mmap(NULL, POOL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        EXPECT(pool != MAP_FAILED);
        CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4096, pool, 0, NULL, NULL));
    }
    return end();
}
