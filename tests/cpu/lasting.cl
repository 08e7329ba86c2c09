/* `leave` stores pointers in program-scope variables. The other kernels are like those of
 * correct.cl, and run after it. */
#include "correct.cl"

global int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8};
global int *global ends[] = {first + 4, second + 4};
static global int *constant starts[] = {first, second};
static constant int low[] = {10, 11}, high[] = {20, 21};
constant int *global chosen;

kernel void leave(int choice)
{
    chosen = choice ? high : low;
    first[3] = 40;
    second[0] = 50;
}

CASE(ends_of_variables)
{
    return ends[I & 1][-1] == (I & 1 ? 8 : 40);
}

CASE(table_of_variables)
{
    return *starts[I & 1] == (I & 1 ? 50 : 1);
}

CASE(constant_from_another_kernel)
{
    return chosen[I & 1] == 20 + I % 2;
}
