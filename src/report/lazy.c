#include "report/lazy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/fork.h"

bool lazy_load(const char *library, const char *const *names, size_t count, void *functions,
               const char *loss)
{
    fork_hold_off();
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    fork_allow();
    size_t found = 0;
    for (void *symbol; handle && found < count && (symbol = dlsym(handle, names[found])); found++)
        memcpy((char *)functions + found * sizeof symbol, (void *)&symbol, sizeof symbol);
    if (found < count)
        file_complain("belay: warning: %s: %s\n", loss, dlerror());
    return found == count;
}
