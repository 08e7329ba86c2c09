// A large block is freed, and the driver makes an event at its address, which is then released. A library that
// calls glibc's allocator by its inner name gets memory from the rest of that block, and uploads it.
// expect: none
#include "case.h"
#include <stdint.h>

enum { LARGE_BYTES = 60000,
       SMALL_BYTES = 2000,
       TRIES = 2000 };

void *__libc_malloc(size_t size);
void __libc_free(void *block);

// Earlier events fill the heap's holes, until one has to take the place of the freed block.
static void release_event_at_freed_block(void)
{
    static cl_event events[TRIES];
    uintptr_t freed = 0;
    int count = 0;
    do {
        void *volatile large = malloc(LARGE_BYTES);
        freed = (uintptr_t)large;
        free(large);
        events[count] = clCreateUserEvent(context, &err);
        CL(err);
        CL(clSetUserEventStatus(events[count], CL_COMPLETE));
        count++;
    } while ((uintptr_t)events[count - 1] != freed && count < TRIES);
    while (count) CL(clReleaseEvent(events[--count]));
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(SMALL_BYTES / sizeof(int));
    release_event_at_freed_block();
    int *blocks[64];
    for (int i = 0; i < 64; i++) {
        blocks[i] = memset(__libc_malloc(SMALL_BYTES), 0, SMALL_BYTES);
        blocks[i][3] = i;
        CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SMALL_BYTES, blocks[i], 0, NULL, NULL));
        EXPECT(read_int(buffer, 3) == i);
    }
    for (int i = 0; i < 64; i++) __libc_free(blocks[i]);
    return end();
}
