#include "base/install.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static char library_folder[PATH_MAX + sizeof "/lib/belay"];

/* Runs at load time: a relative library name means nothing once the application changes folder. */
__attribute__((constructor)) static void find_library_folder(void)
{
    Dl_info info;
    struct link_map *self;
    char path[PATH_MAX];
    if (!dladdr1(library_folder, &info, (void **)&self, RTLD_DL_LINKMAP) ||
        !realpath(*self->l_name ? self->l_name : "/proc/self/exe", path))
        return;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        snprintf(library_folder, sizeof library_folder, "%s/lib/belay", path);
        if (access(library_folder, X_OK) == 0)
            return;
    }
    *library_folder = '\0';
}

char *install_path(const char *name)
{
    return *library_folder ? text_format("%s/%s", library_folder, name) : NULL;
}
