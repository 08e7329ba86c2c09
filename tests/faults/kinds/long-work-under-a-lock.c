// Work-items wait for a lock whose holder is at work. That is slow, but no endless wait.
// expect: kernel-timeout
// says: if the kernel is only slow
// options: --kernel-timeout=1s
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem lock = zero_buffer(1), state = zero_buffer(1);
    cl_kernel kernel = build_kernel("kernel void stir(global int *lock, global uint *state, ulong rounds) {\n"
                                    "    while (atomic_cmpxchg(lock, 0, 1)) {}\n"
                                    "    uint x = atomic_or(state, 0);\n"
                                    "    for (ulong i = 0; i < rounds; i++) x = x * x + 1;\n"
                                    "    atomic_xchg(state, x);\n"
                                    "    atomic_xchg(lock, 0);\n"
                                    "}",
                                    "stir");
    cl_ulong rounds = fixed ? 1 : 1ULL << 50;
    ARG(kernel, 0, lock);
    ARG(kernel, 1, state);
    ARG(kernel, 2, rounds);
    launch(kernel, 4, 1); // FAULT
    EXPECT(read_int(state, 0) == 26);
    return end();
}
