/* What an ICD loader looks up in the driver. Every other call comes through the dispatch table. */
#include "base/macros.h"
#include "runtime/runtime.h"

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *out, cl_uint *count_out)
{
    return runtime_dispatch()->clGetPlatformIDs(capacity, out, count_out);
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                  void *out, size_t *size_out)
{
    return runtime_dispatch()->clGetPlatformInfo(platform, name, capacity, out, size_out);
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name)
{
    return runtime_dispatch()->clGetExtensionFunctionAddress(name);
}
