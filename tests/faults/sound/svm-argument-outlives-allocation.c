// A library sets an argument only when its value changes. An SVM block is freed and a new one gets its address, so
// the argument is not set again. It is a valid pointer all the same.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_kernel increment = increment_kernel();
    int *current = NULL;
    for (int round = 0; round < 64; round++) {
        int *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0), value = 0;
        if (!block) break; // the device has no SVM
        if (block != current) CL(clSetKernelArgSVMPointer(increment, 0, current = block));
        CL(clEnqueueSVMMemcpy(queue, CL_TRUE, block, &round, sizeof round, 0, NULL, NULL));
        launch(increment, 1, 1);
        CL(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, block, sizeof value, 0, NULL, NULL));
        EXPECT(value == round + 1);
        clSVMFree(context, block);
    }
    return end();
}
