/* Belay as an ordinary driver. Loaders find these few functions by name, and all others through
 * the dispatch table that each handle begins with. */
#include "entry/icd.h"

#include <pthread.h>

#include "entry/route.h"
#include "runtime/runtime.h"

static void connect_runtime(void)
{
    route = (struct route){&front, runtime_dispatch(), .is_vendor = false};
    runtime_set_front(&front);
}

const cl_icd_dispatch *icd_dispatch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, connect_runtime);
    return &front;
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                       cl_uint *num_platforms)
{
    return icd_dispatch()->clGetPlatformIDs(num_entries, platforms, num_platforms);
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                  size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret)
{
    return icd_dispatch()->clGetPlatformInfo(platform, param_name, param_value_size, param_value,
                                             param_value_size_ret);
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    return icd_dispatch()->clGetExtensionFunctionAddress(func_name);
}
