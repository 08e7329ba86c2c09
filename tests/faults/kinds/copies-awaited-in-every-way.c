// Events are shared, kept in arrays, returned by functions and waited for late, and memory beside a copy is used meanwhile.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    static const char *const names[] = {"chained", "listed", "interleaved"};
    cl_mem in = iota_buffer(128), out = zero_buffer(128);
    for (int i = 0; i < 3; i++) {
        cl_kernel kernel = load_kernel(names[i]);
        ARG(kernel, 0, in);
        ARG(kernel, 1, out);
        launch(kernel, 32, 32);
        EXPECT(read_int(out, 1) == (i == 2 ? 32 : 1 + 33 + 65));
    }
    return end();
}
