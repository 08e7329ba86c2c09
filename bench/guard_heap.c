/* Prints the resident bytes that each block of a large heap takes, for several sizes. guard.py runs
 * it with and without the allocation hooks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum { HEAP_BYTES = 64 << 20, PAGE_BYTES = 4096 };

static size_t resident_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    char *second;
    strtoul(line, &second, 10);
    return strtoul(second, NULL, 10) * PAGE_BYTES;
}

int main(void)
{
    static const size_t sizes[] = {16, 48, 256, 4096};
    static void *volatile newest; /* each block points to the one before it */
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t before = resident_bytes(), count = HEAP_BYTES / sizes[i];
        for (size_t made = 0; made < count; made++) {
            void **block = (void **)malloc(sizes[i]);
            if (!block)
                abort();
            memset((void *)block, 1, sizes[i]);
            *block = newest;
            newest = (void *)block;
        }
        printf("blocks of %zu bytes: %.1f\n", sizes[i],
               (double)(resident_bytes() - before) / (double)count);
    }
    return EXIT_SUCCESS;
}
