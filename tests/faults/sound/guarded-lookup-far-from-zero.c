// Readings near -60000 select a row of a constant table, and a range test skips all others.
// Every access that is made lies inside the table.
// expect: none
#include "case.h"

enum { N = 64 };

int main(void)
{
    begin_correct();
    int values[N];
    for (int i = 0; i < N; i++) values[i] = i % 2 ? -60000 + i % 4 : 5;
    cl_mem readings = own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &err));
    cl_mem rows = zero_buffer(2 * N), levels = zero_buffer(N);
    cl_kernel kernel = load_kernel("classify");
    ARG(kernel, 0, readings);
    ARG(kernel, 1, rows);
    ARG(kernel, 2, levels);
    launch(kernel, N, N);
    for (int i = 0; i < N; i++) EXPECT(read_int(levels, i) == (i % 2 ? 1 + i % 4 : 0));
    return end();
}
