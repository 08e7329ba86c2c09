// A device's name is asked for with too little room.
// expect: api-error
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    char name[1024];
    CL(clGetDeviceInfo(device, CL_DEVICE_NAME, fixed ? sizeof name : 2, name, NULL)); // FAULT
    return end();
}
