// A sub-device is made with cl_intel_device_partition_by_names. Its properties are not pairs, but a list of any
// length that ends with -1 and then 0.
// expect: none
#include "case.h"
#include <CL/cl_ext.h>

static bool has_extension(const char *name)
{
    static char extensions[16384];
    CL(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    return strstr(extensions, name);
}

int main(void)
{
    begin_correct();
    cl_uint units = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    if (units < 2 || !has_extension("cl_intel_device_partition_by_names")) return end();
    static const cl_device_partition_property names[] = {CL_DEVICE_PARTITION_BY_NAMES_INTEL, 1,
                                                         CL_PARTITION_BY_NAMES_LIST_END_INTEL, 0};
    cl_device_id part;
    CL(clCreateSubDevices(device, names, 1, &part, NULL));
    CL(clReleaseDevice(part));
    return end();
}
