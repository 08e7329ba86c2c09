// Two coroutines have stacks that are local arrays of main, as in the example of makecontext(3). One hands a
// local array to the other and is suspended, so the array is still alive when it is uploaded.
// expect: none
#include "case.h"
#include <ucontext.h>

static ucontext_t home, producer, consumer;
static cl_mem buffer;
static int *handed_over;

static void produce(void)
{
    int values[16] = {[3] = 33};
    handed_over = values;
    swapcontext(&producer, &consumer);
    handed_over = NULL;
}

static void consume(void)
{
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 16 * sizeof(int), handed_over, 0, NULL, NULL));
}

static void prepare(ucontext_t *coroutine, void (*run)(void), void *stack, size_t size, ucontext_t *next)
{
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    coroutine->uc_link = next;
    makecontext(coroutine, run, 0);
}

int main(void)
{
    begin_correct();
    buffer = zero_buffer(16);
    char stacks[2][1 << 20];
    prepare(&producer, produce, stacks[0], sizeof stacks[0], &home);
    prepare(&consumer, consume, stacks[1], sizeof stacks[1], &producer);
    swapcontext(&home, &producer);
    EXPECT(read_int(buffer, 3) == 33);
    return end();
}
