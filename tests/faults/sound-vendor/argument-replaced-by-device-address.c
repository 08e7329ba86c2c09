// An argument is set to one buffer with clSetKernelArg, and then to another's address through
// cl_ext_buffer_device_address. The first buffer is no longer an argument, so it may be released before the launch.
// expect: none
#include "case.h"

// From the extension, which older headers lack.
enum { MEM_DEVICE_PRIVATE_ADDRESS = 0x5000,
       MEM_DEVICE_ADDRESS = 0x5001 };
typedef cl_int (*set_address_function)(cl_kernel, cl_uint, cl_ulong);

static bool has_extension(const char *name)
{
    static char extensions[16384];
    CL(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    return strstr(extensions, name);
}

int main(void)
{
    begin_correct();
    if (!has_extension("cl_ext_buffer_device_address")) return end();
    set_address_function set_address =
        (set_address_function)clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgDevicePointerEXT");
    EXPECT(set_address);
    int zeros[64] = {0};
    cl_mem first = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &err);
    CL(err);
    cl_mem_properties addressable[] = {MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0};
    cl_mem second =
        own(clCreateBufferWithProperties(context, addressable, CL_MEM_READ_WRITE, sizeof zeros, NULL, &err));
    CL(clEnqueueWriteBuffer(queue, second, CL_TRUE, 0, sizeof zeros, zeros, 0, NULL, NULL));
    cl_ulong address = 0;
    CL(clGetMemObjectInfo(second, MEM_DEVICE_ADDRESS, sizeof address, &address, NULL));

    cl_kernel increment = increment_kernel();
    ARG(increment, 0, first);
    launch(increment, 64, 8);
    CL(set_address(increment, 0, address));
    CL(clReleaseMemObject(first));
    launch(increment, 64, 8);
    EXPECT(read_int(second, 0) == 1);
    return end();
}
