// As in a container, perf_event_open is forbidden. A read of unmapped SVM is then put down to the launch before it.
// expect: unmapped-access
#include "case.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void forbid_perf_events(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) fail("seccomp");
}

int main(int argc, char **argv)
{
    forbid_perf_events();
    begin(argc, argv);
    size_t n = 256, bytes = n * sizeof(int);
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0), seven = 7;
    cl_kernel kernel = increment_kernel();
    CL(clEnqueueSVMMemFill(queue, values, &seven, sizeof seven, bytes, 0, NULL, NULL));
    CL(clSetKernelArgSVMPointer(kernel, 0, values));
    launch(kernel, n, 64); // FAULT
    if (fixed) CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, bytes, 0, NULL, NULL));
    if (values[99] != 8) fail("the value");
    if (fixed) CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    CL(clFinish(queue));
    clSVMFree(context, values);
    return end();
}
