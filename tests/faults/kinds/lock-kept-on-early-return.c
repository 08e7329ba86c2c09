// One path returns with the lock held, so everybody else waits for ever.
// expect: kernel-timeout
// says: be released on every path
// options: --kernel-timeout=1s
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem lock = zero_buffer(1), total = zero_buffer(1);
    cl_kernel kernel = build_kernel("kernel void count(global int *lock, global int *total) {\n"
                                    "    while (atomic_cmpxchg(lock, 0, 1)) {}\n"
                                    "    if (atomic_inc(total) == 5 && !FIXED) return;\n"
                                    "    atomic_xchg(lock, 0);\n"
                                    "}",
                                    "count");
    ARG(kernel, 0, lock);
    ARG(kernel, 1, total);
    launch(kernel, 64, 16); // FAULT
    EXPECT(read_int(total, 0) == 64);
    return end();
}
