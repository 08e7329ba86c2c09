// clGetDeviceIDs is asked to store a handle at an odd offset of a byte arena.
// expect: host-misaligned
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    char *arena = calloc(64, 1);
    size_t used = strlen(strcpy(arena, "gpu0")) + 1;
    if (fixed) used = (used + 7) / 8 * 8;
    cl_device_id *slot = (cl_device_id *)(arena + used);
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, slot, NULL)); // FAULT
    EXPECT(*slot == device);
    free(arena);
    return end();
}
