// A coroutine starts an upload from a local array and is suspended. Another, whose stack lies above its own in
// main's frame, waits for the upload. No function has returned.
// expect: none
#include "case.h"
#include <ucontext.h>

static ucontext_t home, coroutines[2];
static cl_mem buffer;

static void upload(void)
{
    int values[16] = {[3] = 33};
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));
    swapcontext(&coroutines[0], &coroutines[1]);
}

static void await(void)
{
    CL(clFinish(queue));
}

int main(void)
{
    begin_correct();
    buffer = zero_buffer(16);
    char stacks[2][1 << 20];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        coroutines[i].uc_link = i ? &coroutines[0] : &home;
        makecontext(&coroutines[i], i ? await : upload, 0);
    }
    swapcontext(&home, &coroutines[0]);
    EXPECT(read_int(buffer, 3) == 33);
    return end();
}
