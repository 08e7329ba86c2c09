// Dividing by zero, or INT_MIN by -1, gives an unspecified value and does not kill the process.
// expect: none
#include "case.h"
#include <limits.h>

int main(void)
{
    begin_correct();
    int rows[3][4] = {{7, 0, 7, 0}, {INT_MIN, -1, INT_MIN, -1}, {45, 6, 45, 6}};
    cl_mem buffer = own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof rows, rows, &err));
    cl_kernel kernel = load_kernel("divide");
    ARG(kernel, 0, buffer);
    launch(kernel, 3, 1);
    EXPECT(read_int(buffer, 8) == 7 && read_int(buffer, 10) == 3);
    return end();
}
