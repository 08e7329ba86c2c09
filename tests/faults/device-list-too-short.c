// The array for clGetDeviceIDs is allocated with one byte per device.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_uint count = 0;
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    cl_device_id *devices = malloc(fixed ? count * sizeof *devices : count);
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices, NULL)); // FAULT
    EXPECT(devices[0] == device);
    free(devices);
    return end();
}
