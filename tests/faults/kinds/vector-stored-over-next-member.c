// A position of three numbers is stored with vstore4, over the mass that follows it in a buffer.
// expect: member-overrun
// says: reaches element 3 of an array inside a struct
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem bodies = iota_buffer(64);
    cl_kernel kernel = load_kernel("move");
    ARG(kernel, 0, bodies);
    launch(kernel, 16, 16);
    EXPECT(read_int(bodies, 6) == 7 && read_int(bodies, 7) == 7);
    return end();
}
