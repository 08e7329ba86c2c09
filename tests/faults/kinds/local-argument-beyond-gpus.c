// A local argument grows with the data. Asking for the largest work-group says nothing of that.
// expect: portability
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t most_items = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most_items, &most_items, NULL));
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = build_kernel("kernel void stage(global int *a, local int *tile)"
                                    "{ int i = get_local_id(0); tile[i] = a[i]; a[i] = tile[i] + 1; }",
                                    "stage");
    ARG(kernel, 0, data);
    CL(clSetKernelArg(kernel, 1, fixed ? 32 << 10 : 64 << 10, NULL));
    launch(kernel, 64, 64); // FAULT
    EXPECT(read_int(data, 63) == 64);
    return end();
}
