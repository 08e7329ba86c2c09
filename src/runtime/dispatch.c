#include <pthread.h>

#include "runtime/core/api.h"
#include "runtime/runtime.h"

#define FILL_SLOT(call, function) .call = (function),

static cl_icd_dispatch table = {.clGetKernelSubGroupInfoKHR = api_get_kernel_sub_group_info,
                                .clRetainDeviceEXT = api_retain_device,
                                .clReleaseDeviceEXT = api_release_device,
                                RUNTIME_CALLS(FILL_SLOT)};

static void complete_table(void)
{
    absent_fill_slots(&table);
}

const cl_icd_dispatch *runtime_dispatch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, complete_table);
    return &table;
}
