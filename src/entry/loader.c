/* The guard between the stand-in loader and the drivers. */
#include "entry/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "entry/icd.h"
#include "entry/real_loader.h"
#include "entry/route.h"

static const void *_Atomic first_caller;

static void connect_real_loader(void)
{
    static cl_icd_dispatch beneath;
    OWNED struct text error = {0};
    void *loader = real_loader_open(first_caller, &error);
    if (!loader) {
        file_complain("belay: error: --driver=%s needs an OpenCL loader: %s\n",
                      settings_get()->driver, text_string(&error));
        return;
    }
    for (const struct api_call *api = api_calls; api < api_calls + API_COUNT; api++) {
        void *function = api->slot == API_NO_SLOT ? NULL : dlsym(loader, api->name);
        if (function)
            memcpy((char *)&beneath + api->slot, (void *)&function, sizeof function);
    }
    route = guard_make_route(&front, &beneath, true);
}

EXPORTED const cl_icd_dispatch *belay_loader_dispatch(const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!strcmp(settings_get()->driver, "belay"))
        return icd_dispatch();
    first_caller = caller;
    pthread_once(&once, connect_real_loader);
    return route.driver ? &front : NULL;
}
