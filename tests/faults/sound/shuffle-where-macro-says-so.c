// A kernel, built with no -cl-std, uses a sub-group shuffle where the extension's macro is defined. The extension
// rests on sub-groups, so a compiler that defines the macro should declare their queries too, whatever the version.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem values = iota_buffer(64);
    cl_kernel kernel = load_kernel("double_through_own_lane");
    ARG(kernel, 0, values);
    launch(kernel, 64, 16);
    EXPECT(read_int(values, 21) == 42);
    return end();
}
