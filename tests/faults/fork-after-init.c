// After fork(), OpenCL in the child either works or returns an error; it never hangs or crashes.
// expect: none
#include "case.h"
#include <sys/wait.h>
#include <unistd.h>

static int child(cl_kernel kernel, cl_mem buffer, size_t n)
{
    int first = 0;
    alarm(4);
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &n, 0, NULL, NULL)) return 0;
    if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL)) return 0;
    return first == 2 ? 0 : 1;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(64);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, 64, 64);
    pid_t pid = fork();
    if (pid == 0) _exit(child(kernel, buffer, 64));
    int status = 0;
    EXPECT(pid > 0 && waitpid(pid, &status, 0) == pid);
    if (WIFSIGNALED(status)) printf("child: %s\n", WTERMSIG(status) == SIGALRM ? "hung" : "crashed");
    EXPECT(status == 0);
    launch(kernel, 64, 64);
    EXPECT(read_int(buffer, 0) == 2);
    return end();
}
