// Text of 13 bytes is copied in words of 8, so the last read has 5 bytes inside the buffer and 3 past its end.
// That must be reported, and the 5 bytes must still arrive: programs that ignore the other 3 work on every driver.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    char text[16] = "Hello, world!", copy[16] = "";
    size_t length = strlen(text);
    cl_mem in = own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, fixed ? sizeof text : length, text, &err));
    cl_mem out = zero_buffer(sizeof copy / sizeof(int));
    cl_kernel kernel = load_kernel("copy_words");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 2, 2);
    CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof copy, copy, 0, NULL, NULL));
    if (memcmp(copy, text, length) != 0) fail("bytes that are inside the buffer were lost");
    return end();
}
