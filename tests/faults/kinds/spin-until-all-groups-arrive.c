// A home-made barrier across work-groups needs all 512 of them to be running at once.
// expect: kernel-timeout
// says: work-groups cannot start until these end
// options: --kernel-timeout=1s
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem arrived = zero_buffer(1), out = zero_buffer(512);
    cl_kernel kernel = load_kernel("meet");
    ARG(kernel, 0, arrived);
    ARG(kernel, 1, out);
    for (int phase = 0; phase < (fixed ? 2 : 1); phase++) {
        ARG(kernel, 2, phase);
        launch(kernel, 512 * 16, 16);
    }
    EXPECT(read_int(out, 0) == 512 && read_int(out, 511) == 512);
    return end();
}
