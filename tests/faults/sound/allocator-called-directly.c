// A foreign-function interface looks malloc and free up in the C library itself. It is given memory that the
// program has freed, and frees blocks of the program's, whose memory it then gets back as part of larger ones.
// expect: none
// sanitizer: no
// cflags: -ldl
#include "case.h"
#include <dlfcn.h>

enum { BLOCKS = 12 };

static void upload(cl_mem buffer, char *block, size_t size)
{
    for (size_t offset = 0; offset < size; offset += 16 * (size / 512 + 1))
        CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size - offset, block + offset, 0, NULL, NULL));
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(1 << 20);
    void *library = dlopen("libc.so.6", RTLD_NOW);
    void *(*own_malloc)(size_t) = (void *(*)(size_t))dlsym(library, "malloc");
    void (*own_free)(void *) = (void (*)(void *))dlsym(library, "free");
    for (size_t size = 20; size < 300000; size = size * 3 + 1)
        for (size_t round = 0; round < 4; round++) {
            void *volatile blocks[BLOCKS];
            size_t larger = round / 2 ? 3 * size : size + 3;
            for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(size);
            for (int i = 0; i < BLOCKS; i++) (round % 2 ? own_free : free)(blocks[i * 5 % BLOCKS]);
            for (int i = 0; i < BLOCKS; i++) blocks[i] = own_malloc(larger);
            for (int i = 0; i < BLOCKS; i++) upload(buffer, blocks[i], larger);
            for (int i = 0; i < BLOCKS; i++) own_free(blocks[i]);
        }
    return end();
}
