// A pool joins two mappings that happen to lie side by side, as dlmalloc does, and hands out a block that
// spans both. Every byte of the block is mapped, and the program's own.
// expect: none
#include "case.h"
#include <sys/mman.h>

enum { SEGMENT_BYTES = 4 << 20 };

static char *add_segment(void)
{
    char *segment = mmap(NULL, SEGMENT_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(segment != MAP_FAILED);
    return segment;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(2048);
    char *upper = add_segment(), *lower = add_segment();
    for (int tries = 0; tries < 32 && lower + SEGMENT_BYTES != upper; tries++) {
        upper = lower;
        lower = add_segment();
    }
    EXPECT(lower + SEGMENT_BYTES == upper);
    int *block = (int *)(lower + SEGMENT_BYTES - 4096);
    for (int i = 0; i < 2048; i++) block[i] = i;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 2048 * sizeof(int), block, 0, NULL, NULL));
    EXPECT(read_int(buffer, 2047) == 2047);
    return end();
}
