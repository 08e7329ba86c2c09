// A query that answers with a size_t is given the address of an int.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int narrow = 0;
    size_t wide = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), fixed ? (void *)&wide : &narrow, NULL)); // FAULT
    EXPECT(wide > 0);
    return end();
}
