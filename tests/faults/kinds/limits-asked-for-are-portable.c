// A program that sizes its work by what the device says may use all of it.
// expect: none
// options: --checks=all,suspect
#include "case.h"

int main(void)
{
    begin_correct();
    cl_kernel kernel = build_kernel("kernel void stage(global int *a, local int *tile, constant int *table)"
                                    "{ int i = get_local_id(0); tile[i] = table[i]; a[i] = tile[i] + 1; }",
                                    "stage");
    size_t items = 0;
    cl_ulong local_bytes = 0, constant_bytes = 0;
    CL(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof constant_bytes, &constant_bytes, NULL));
    cl_mem data = zero_buffer(items), table = iota_buffer(128 << 10 > constant_bytes ? items : 32 << 10);
    ARG(kernel, 0, data);
    CL(clSetKernelArg(kernel, 1, local_bytes, NULL));
    ARG(kernel, 2, table);
    launch(kernel, items, items);
    EXPECT(read_int(data, items - 1) == (int)items);
    return end();
}
