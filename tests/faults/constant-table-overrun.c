// Months numbered from 1 index a twelve-entry __constant table.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem counters = iota_buffer(48), days = zero_buffer(48);
    cl_kernel kernel = load_kernel("month_length");
    ARG(kernel, 0, counters);
    ARG(kernel, 1, days);
    launch(kernel, 48, 16);
    EXPECT(read_int(days, 1) == 28 && read_int(days, 11) == 31);
    return end();
}
