/* The variables that put Belay between a program and its OpenCL drivers. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/install.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/icd_file.h"
#include "cli/run/steps.h"

enum { LARGEST_ICD_BYTES = 4096 };

/* Never leaves an empty element: on a library path, that would mean the current folder. */
static void prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    OWNED char *list = rest && *rest ? text_format("%s:%s", item, rest) : alloc_string(item);
    setenv(variable, list, true);
}

/* ocl-icd takes a library in the first variable and ignores the second. Loaders derived from
 * Khronos's want a folder in the first, so they find nothing there, and a library in the second. */
static void choose_library(const char *library)
{
    setenv("OCL_ICD_VENDORS", library, true);
    setenv("OCL_ICD_FILENAMES", library, true);
}

static int choose_icd_file(const char *path)
{
    OWNED struct text content = {0};
    if (!file_read(path, LARGEST_ICD_BYTES, &content) || memchr(content.bytes, 0, content.length))
        return cli_fail(EXIT_USAGE, "--driver: '%s' is not a readable .icd file", path);
    OWNED char *name = icd_file_parse(text_string(&content), content.length).library;
    if (!*name)
        return cli_fail(EXIT_USAGE, "--driver: '%s' names no library", path);
    if (*name == '/' && access(name, R_OK))
        return cli_fail(EXIT_USAGE, "--driver: '%s' names '%s': %s", path, name, strerror(errno));
    choose_library(name);
    return 0;
}

static int choose_path(const char *given)
{
    struct stat about;
    OWNED char *path = realpath(given, NULL);
    if (!path || stat(path, &about))
        return cli_fail(EXIT_USAGE,
                        "--driver: '%s' is not belay, system, an .icd file or a folder: %s", given,
                        strerror(errno));
    if (!S_ISDIR(about.st_mode))
        return choose_icd_file(path);
    /* The CUDA toolkit's loader joins the file's name on with no separator. */
    OWNED char *folder = text_format("%s/", path);
    setenv("OCL_ICD_VENDORS", folder, true);
    unsetenv("OCL_ICD_FILENAMES");
    return 0;
}

/* The system's loader, for a program that has none of its own. Once the stand-in has taken its
 * name, it can be had only by its path. Inside another `belay run`, that one's answer stands. */
static void find_system_loader(void)
{
    if (getenv(SETTINGS_LOADER_VARIABLE))
        return;
    struct link_map *loader;
    void *handle = dlopen("libOpenCL.so.1", RTLD_LAZY);
    OWNED char *path = handle && !dlinfo(handle, RTLD_DI_LINKMAP, (void *)&loader)
                           ? realpath(loader->l_name, NULL)
                           : NULL;
    if (path)
        setenv(SETTINGS_LOADER_VARIABLE, path, true);
}

/* Library lists cannot quote, so a folder with a separator in its name goes by a descriptor. */
static char *listable_folder(void)
{
    char *folder = install_path(".");
    if (folder && strpbrk(folder, " :;$")) {
        int fd = open(folder, O_PATH | O_CLOEXEC);
        free(folder);
        return fd < 0 ? NULL : text_format("/proc/%d/fd/%d", getpid(), fd);
    }
    if (folder)
        *strrchr(folder, '/') = '\0';
    return folder;
}

static int choose_driver(const char *driver, const char *library)
{
    find_system_loader();
    if (!strcmp(driver, "belay")) {
        choose_library(library);
        return 0;
    }
    /* For programs that open a loader by its full path, and so get past the stand-in. */
    const char *layers = getenv("OPENCL_LAYERS");
    if (!layers || !strstr(layers, library))
        prepend("OPENCL_LAYERS", library);
    return strcmp(driver, "system") ? choose_path(driver) : 0;
}

int environment_prepare(const char *driver)
{
    OWNED char *folder = listable_folder();
    if (!folder)
        return cli_fail(EXIT_SETUP_FAILED, "cannot find lib/belay above this program's folder");
    OWNED char *library = text_format("%s/libbelay.so", folder);
    OWNED char *stand_ins = text_format("%s/loader", folder);
    OWNED char *stand_in = text_format("%s/libOpenCL.so.1", stand_ins);
    const char *missing = access(library, R_OK) ? library : NULL;
    missing = missing || !access(stand_in, R_OK) ? missing : stand_in;
    int status = missing ? cli_fail(EXIT_SETUP_FAILED, "%s: %s", missing, strerror(errno))
                         : choose_driver(driver, library);
    prepend("LD_LIBRARY_PATH", stand_ins);
    prepend("LD_PRELOAD", stand_in);
    /* AddressSanitizer wants to be the first library, but works behind hooks that forward to it. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    return status;
}
