// Each work-group waits with a compare-and-swap until all have arrived. That is no lock.
// expect: kernel-timeout
// says: end the kernel here and launch a second
// options: --kernel-timeout=1s
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem arrived = zero_buffer(1);
    cl_kernel kernel = build_kernel("kernel void meet(global int *arrived) {\n"
                                    "    atomic_inc(arrived);\n"
                                    "    while (atomic_cmpxchg(arrived, get_num_groups(0), 0) != get_num_groups(0) && !FIXED) {}\n"
                                    "}",
                                    "meet");
    ARG(kernel, 0, arrived);
    launch(kernel, 4096, 1); // FAULT
    EXPECT(read_int(arrived, 0) == 0);
    return end();
}
