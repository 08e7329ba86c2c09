/* The guard between the stand-in loader and the drivers. */
#include "entry/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "entry/icd.h"
#include "entry/route.h"
#include "guard/kernels/shim.h"

static void connect_real_loader(void)
{
    static cl_icd_dispatch beneath;
    const char *path = secure_getenv(SETTINGS_LOADER_VARIABLE);
    void *loader = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!loader || dlsym(loader, HOST_HOOKS_SYMBOL)) {
        file_complain("belay: error: cannot load the real OpenCL loader: %s\n",
                      path && !loader ? dlerror() : SETTINGS_LOADER_VARIABLE " does not name it");
        return;
    }
    for (const struct api_call *api = api_calls; api < api_calls + API_COUNT; api++) {
        void *function = api->slot == API_NO_SLOT ? NULL : dlsym(loader, api->name);
        if (function)
            memcpy((char *)&beneath + api->slot, (void *)&function, sizeof function);
    }
    route = (struct route){&front, shim_interpose(&beneath), .is_vendor = true};
}

EXPORTED const cl_icd_dispatch *belay_loader_dispatch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!strcmp(settings_get()->driver, "belay"))
        return icd_dispatch();
    pthread_once(&once, connect_real_loader);
    return route.driver ? &front : NULL;
}
