// Variables in a section of their own are uploaded as one array, by the bounds that the linker defines and
// from its second entry.
// expect: none
// sanitizer: no
#include "case.h"

#define ENTRY(name) static int name[4] __attribute__((section("weights"), used)) = {5, 5, 5, 5}

ENTRY(first);
ENTRY(second);
ENTRY(third);
extern int table_start[] __asm__("__start_weights"), table_end[] __asm__("__stop_weights");

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(12);
    for (const int *from = table_start; from < table_end; from += 4)
        CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, (table_end - from) * sizeof(int), from, 0, NULL, NULL));
    EXPECT(read_int(buffer, 11) == 5);
    return end();
}
