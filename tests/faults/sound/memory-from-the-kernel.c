// Uploads from memory that comes straight from the kernel, often where heap blocks were: the break, a raw system
// call, shared memory, a mapping that has grown, and rows with inaccessible pages between them.
// expect: none
// sanitizer: no
#include "case.h"
#include <malloc.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096,
       BYTES = 1 << 20,
       ACCESS = PROT_READ | PROT_WRITE,
       FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };

static cl_mem buffer;

static void upload(char *memory, size_t size)
{
    EXPECT(memory != MAP_FAILED);
    for (size_t offset = 0; offset < size; offset += size / 16)
        CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size - offset, memory + offset, 0, NULL, NULL));
}

static void fill_and_empty_heap(size_t size)
{
    void *volatile blocks[64];
    for (int i = 0; i < 64; i++) blocks[i] = malloc(size);
    for (int i = 63; i >= 0; i--) free(blocks[i]);
    malloc_trim(0);
}

int main(void)
{
    begin_correct();
    buffer = zero_buffer(BYTES);
    mallopt(M_MMAP_THRESHOLD, BYTES / 2);
    fill_and_empty_heap(60000);
    upload(sbrk(BYTES), BYTES);

    fill_and_empty_heap(BYTES);
    upload((char *)syscall(SYS_mmap, NULL, 2 * BYTES, ACCESS, FLAGS, -1, 0), 2 * BYTES);
    int segment = shmget(IPC_PRIVATE, 2 * BYTES, 0600);
    char *shared = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL);
    upload(shared, 2 * BYTES);

    char *grown = mmap(NULL, 2 * BYTES, ACCESS, FLAGS, -1, 0);
    grown = mremap(grown, 2 * BYTES, BYTES, 0);
    upload((char *)syscall(SYS_mremap, grown, BYTES, 2 * BYTES, MREMAP_MAYMOVE), 2 * BYTES);

    char *rows = mmap(NULL, 8 * PAGE, PROT_NONE, FLAGS, -1, 0);
    for (int i = 1; i < 8; i += 2) mprotect(rows + i * PAGE, PAGE, ACCESS);
    const size_t zero[3] = {0}, origin[3] = {PAGE}, region[3] = {PAGE, 4, 1};
    CL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, origin, region, 0, 0, 2 * PAGE, 0, rows, 0, NULL, NULL));

    char *slack = malloc(1001);
    upload(slack, malloc_usable_size(slack));
    free(slack);
    return end();
}
