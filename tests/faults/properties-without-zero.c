// A property list lacks its closing 0.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_context_properties *list = calloc(fixed ? 3 : 2, sizeof *list);
    list[0] = CL_CONTEXT_PLATFORM;
    list[1] = (cl_context_properties)platform;
    cl_context other = clCreateContext(list, 1, &device, NULL, NULL, &err); // FAULT
    CL(err);
    if (other) CL(clReleaseContext(other));
    free(list);
    return end();
}
