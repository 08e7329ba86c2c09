// A kernel branches on a bool that nothing has set. That is formally a mistake, but an ordinary one, and only the
// check for uninitialised reads, which is off here, may report it. Either way each work-item writes just its own
// element, so the launch must succeed and leave one of the two values.
// expect: none
// options: --checks=default
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem scores = zero_buffer(64);
    cl_kernel kernel = load_kernel("score");
    ARG(kernel, 0, scores);
    launch(kernel, 64, 64);
    int score = read_int(scores, 9);
    EXPECT(score == 5 || score == 6);
    return end();
}
