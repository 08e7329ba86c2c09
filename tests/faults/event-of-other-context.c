// A wait list holds an event of another context.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    cl_event ready = clCreateUserEvent(fixed ? context : other, &err);
    CL(clSetUserEventStatus(ready, CL_COMPLETE));
    CL(clEnqueueMarkerWithWaitList(queue, 1, &ready, NULL)); // FAULT
    CL(clReleaseEvent(ready));
    CL(clReleaseContext(other));
    return end();
}
