/* Belay as an ordinary driver. Loaders find these few functions by name, and all others through
 * the dispatch table that each handle begins with. */
#include "entry/icd.h"

#include <pthread.h>

#include "entry/route.h"
#include "guard/api/extension.h"
#include "runtime/runtime.h"

/* The guard has no entries for Direct3D's calls, so those slots are the runtime's own. */
static cl_icd_dispatch whole;

/* On an idle route no rule wraps what is fetched, yet it is the wrapper that defers cancellation.
 */
static void *wrap_fetched(const char *name, void *function)
{
    if (function)
        WITH_LOCK()
            extension_try_wrapping(&route, name, &function);
    return function;
}

static void *fetch(const char *name)
{
    return wrap_fetched(name, front.clGetExtensionFunctionAddress(name));
}

static void *fetch_for_platform(cl_platform_id platform, const char *name)
{
    return wrap_fetched(name, front.clGetExtensionFunctionAddressForPlatform(platform, name));
}

static void connect_runtime(void)
{
#define SET_ENTRY(name, ...) whole.name = front.name;
    whole = *runtime_dispatch();
    API_DISPATCHED_CALLS(SET_ENTRY)
    route = guard_make_route(&whole, runtime_dispatch(), false);
    if (route.is_idle) {
        whole.clGetExtensionFunctionAddress = fetch;
        whole.clGetExtensionFunctionAddressForPlatform = fetch_for_platform;
    }
    runtime_set_front(&whole);
}

const cl_icd_dispatch *icd_dispatch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, connect_runtime);
    return &whole;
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
