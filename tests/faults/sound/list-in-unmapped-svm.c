// A local variable leads to a list in coarse-grained SVM. Looking for the host's types must not count as reading it.
// expect: none
#include "case.h"

struct node {
    struct node *next;
    long value;
};

int main(void)
{
    begin_correct();
    struct node *volatile head = clSVMAlloc(context, CL_MEM_READ_WRITE, 8 * sizeof *head, 0);
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, head, 8 * sizeof *head, 0, NULL, NULL));
    for (int i = 0; i < 8; i++) head[i] = (struct node){i < 7 ? &head[i + 1] : NULL, i};
    CL(clEnqueueSVMUnmap(queue, head, 0, NULL, NULL));
    CL(clFinish(queue));
    cl_mem total = zero_buffer(1);
    cl_kernel kernel = build_kernel("struct node { global struct node *next; long value; };"
                                    "kernel void add(global int *total, global struct node *at)"
                                    "{ for (; at; at = at->next) *total += at->value; }",
                                    "add");
    ARG(kernel, 0, total);
    CL(clSetKernelArgSVMPointer(kernel, 1, head));
    launch(kernel, 1, 1);
    EXPECT(read_int(total, 0) == 28);
    clSVMFree(context, head);
    return end();
}
