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
    char *list = rest && *rest ? text_format("%s:%s", item, rest) : alloc_string(item);
    setenv(variable, list, true);
    free(list);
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
    struct text content = {0};
    bool is_text =
        file_read(path, LARGEST_ICD_BYTES, &content) && !memchr(content.bytes, 0, content.length);
    char *name = icd_file_parse(text_string(&content), content.length).library;
    int status = 0;
    if (!is_text)
        status = cli_fail(EXIT_USAGE, "--driver: '%s' is not a readable .icd file", path);
    else if (!*name)
        status = cli_fail(EXIT_USAGE, "--driver: '%s' names no library", path);
    else if (*name == '/' && access(name, R_OK))
        status = cli_fail(EXIT_USAGE, "--driver: '%s' names '%s': %s", path, name, strerror(errno));
    choose_library(name);
    free(name);
    text_free(&content);
    return status;
}

static int choose_path(const char *given)
{
    struct stat about;
    char *path = realpath(given, NULL);
    int status = 0;
    if (!path || stat(path, &about)) {
        status = cli_fail(EXIT_USAGE,
                          "--driver: '%s' is not belay, system, an .icd file or a folder: %s",
                          given, strerror(errno));
    } else if (S_ISDIR(about.st_mode)) {
        /* The CUDA toolkit's loader joins the file's name on with no separator. */
        char *folder = text_format("%s/", path);
        setenv("OCL_ICD_VENDORS", folder, true);
        free(folder);
        unsetenv("OCL_ICD_FILENAMES");
    } else {
        status = choose_icd_file(path);
    }
    free(path);
    return status;
}

/* The system's loader, for a program that has none of its own. Once the stand-in has taken its
 * name, it can be had only by its path. Inside another `belay run`, that one's answer stands. */
static void find_system_loader(void)
{
    if (getenv(SETTINGS_LOADER_VARIABLE))
        return;
    struct link_map *loader;
    void *handle = dlopen("libOpenCL.so.1", RTLD_LAZY);
    char *path = handle && !dlinfo(handle, RTLD_DI_LINKMAP, (void *)&loader)
                     ? realpath(loader->l_name, NULL)
                     : NULL;
    if (path)
        setenv(SETTINGS_LOADER_VARIABLE, path, true);
    free(path);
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
    char *folder = listable_folder();
    if (!folder)
        return cli_fail(EXIT_SETUP_FAILED, "cannot find lib/belay above this program's folder");
    char *library = text_format("%s/libbelay.so", folder);
    char *stand_ins = text_format("%s/loader", folder);
    char *stand_in = text_format("%s/libOpenCL.so.1", stand_ins);
    const char *missing = access(library, R_OK) ? library : NULL;
    missing = missing || !access(stand_in, R_OK) ? missing : stand_in;
    int status = missing ? cli_fail(EXIT_SETUP_FAILED, "%s: %s", missing, strerror(errno))
                         : choose_driver(driver, library);
    prepend("LD_LIBRARY_PATH", stand_ins);
    prepend("LD_PRELOAD", stand_in);
    /* AddressSanitizer wants to be the first library, but works behind hooks that forward to it. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    /* PyOpenCL keeps a vendor's binaries for its next run, and only source can be checked. */
    if (strcmp(driver, "belay") != 0)
        setenv("PYOPENCL_NO_CACHE", "1", false);
    free(stand_in);
    free(stand_ins);
    free(library);
    free(folder);
    return status;
}
