/* The stand-in has the loader's name, so the dynamic linker never searched for the real one. This
 * repeats that search, along the folders that the linker itself lists for the file that asked. */
#include "entry/real_loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/loaded.h"
#include "base/settings.h"
#include "guard/hooks.h"

#define USUAL_NAME "libOpenCL.so.1"

/* Open handles, which in glibc are link maps. */
typedef ARRAY(struct link_map *) file_list;
typedef ARRAY(char *) name_list;

static int note_name(struct dl_phdr_info *file, size_t size_bytes, void *names)
{
    (void)size_bytes;
    char *name = alloc_string(file->dlpi_name);
    if (name && !ARRAY_PUSH((name_list *)names, name))
        free(name);
    return 0;
}

static struct link_map *open_loaded(const char *name)
{
    return dlopen(*name ? name : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

/* In the order of loading. Nothing may be opened while the linker lists them. */
static file_list open_all_loaded(void)
{
    OWNED name_list names = {0};
    file_list files = {0};
    dl_iterate_phdr(note_name, &names);
    ARRAY_FOR_EACH(name, &names) {
        struct link_map *file = open_loaded(*name);
        if (file && !ARRAY_PUSH(&files, file))
            dlclose(file);
        free(*name);
    }
    return files;
}

/* The next string with that tag in the file's dynamic section, from `*entry` on; or NULL. */
static const char *next_string(const struct link_map *file, const Elf64_Dyn **entry, int64_t tag)
{
    uintptr_t strings = 0;
    for (const Elf64_Dyn *each = file->l_ld; each && each->d_tag != DT_NULL; each++)
        if (each->d_tag == DT_STRTAB)
            strings = each->d_un.d_ptr;
    /* The linker cannot relocate a dynamic section that is read-only, as the vDSO's is. */
    if (strings && strings < file->l_addr)
        strings += file->l_addr;
    for (; strings && (*entry)->d_tag != DT_NULL; ++*entry)
        if ((*entry)->d_tag == tag)
            return (const char *)strings + (*entry)++->d_un.d_val;
    return NULL;
}

static bool defines(struct link_map *file, const char *symbol)
{
    void *address = dlsym(file, symbol);
    return address && loaded_file_at(address) == file;
}

/* Another installation's stand-in is none either. */
static bool is_loader(struct link_map *file)
{
    return defines(file, "clGetPlatformIDs") && !defines(file, HOST_HOOKS_SYMBOL);
}

/* The name under which `file` links OpenCL, or NULL. */
static const char *find_linked_name(const struct link_map *file)
{
    const Elf64_Dyn *entry = file->l_ld;
    for (const char *name; (name = next_string(file, &entry, DT_NEEDED));) {
        struct link_map *needed = open_loaded(name);
        bool is_opencl = needed && defines(needed, "clGetPlatformIDs");
        if (needed)
            dlclose(needed);
        if (is_opencl)
            return name;
    }
    return NULL;
}

static void *open_if_loader(const char *path)
{
    struct link_map *file = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!file || is_loader(file))
        return file;
    dlclose(file);
    return NULL;
}

/* The caller frees it. */
static Dl_serinfo *list_folders(struct link_map *file)
{
    Dl_serinfo size;
    Dl_serinfo *list =
        dlinfo(file, RTLD_DI_SERINFOSIZE, &size) ? NULL : alloc_zeroed(size.dls_size);
    if (!list)
        return NULL;
    dlinfo(file, RTLD_DI_SERINFOSIZE, list);
    dlinfo(file, RTLD_DI_SERINFO, list);
    return list;
}

static const char *folder_at(const Dl_serinfo *list, unsigned index)
{
    const Dl_serpath *folders = list->dls_serpath;
    return folders[index].dls_name;
}

/* Every list ends with the system's folders, which the linker tries only after its cache, and
 * nothing marks where they begin. In this library's own list, they follow its RUNPATH of $ORIGIN.
 */
static unsigned count_before_system(const Dl_serinfo *list)
{
    struct link_map *self = loaded_file_at((const void *)count_before_system);
    char origin[PATH_MAX];
    OWNED Dl_serinfo *own = dlinfo(self, RTLD_DI_ORIGIN, origin) ? NULL : list_folders(self);
    unsigned count = list->dls_cnt;
    for (unsigned left = own ? own->dls_cnt : 0; left && count; left--, count--) {
        const char *folder = folder_at(own, left - 1);
        if (!strcmp(folder, origin) || strcmp(folder, folder_at(list, count - 1)) != 0)
            break;
    }
    return count;
}

/* Along the RPATH, LD_LIBRARY_PATH and RUNPATH that apply to `asker`. */
static void *search(struct link_map *asker, const char *name)
{
    OWNED Dl_serinfo *list = list_folders(asker);
    unsigned count = list ? count_before_system(list) : 0;
    void *loader = NULL;
    for (unsigned i = 0; !loader && i < count; i++) {
        OWNED char *path = text_format("%s/%s", folder_at(list, i), name);
        loader = path ? open_if_loader(path) : NULL;
    }
    return loader;
}

static void *open_own_loader(const file_list *files, struct link_map *caller)
{
    const char *linked = caller ? find_linked_name(caller) : NULL;
    void *loader = linked ? open_if_loader(linked) : NULL;
    if (loader)
        return loader;
    ARRAY_FOR_EACH(file, files) {
        const char *name = next_string(*file, &(const Elf64_Dyn *){(*file)->l_ld}, DT_SONAME);
        if (name && !strcmp(name, USUAL_NAME) && is_loader(*file))
            return open_loaded((*file)->l_name);
    }
    /* The first file to ask for a name settles it for all. */
    ARRAY_FOR_EACH(file, files) {
        const char *name = find_linked_name(*file);
        if (name && (!linked || !strcmp(name, linked)))
            return (loader = open_if_loader(name)) ? loader : search(*file, name);
    }
    /* None links it, so it was opened by name. */
    caller = caller ? caller : files->items[0];
    return (loader = search(caller, USUAL_NAME)) ? loader : search(caller, "libOpenCL.so");
}

void *real_loader_open(const void *caller, struct text *error)
{
    OWNED file_list files = open_all_loaded();
    void *loader = files.count ? open_own_loader(&files, loaded_file_at(caller)) : NULL;
    ARRAY_FOR_EACH(file, &files)
        dlclose(*file);
    const char *path = secure_getenv(SETTINGS_LOADER_VARIABLE);
    dlerror(); /* the misses above are not the application's to find */
    if (!loader && !(path && (loader = open_if_loader(path)))) {
        const char *cause = dlerror();
        text_puts(error, cause ? cause : "neither the program nor the system has " USUAL_NAME);
    }
    return loader;
}
