/* What the libraries that drivers bring with them say about the installation. */
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/paths.h"
#include "cli/doctor/steps.h"

/* These stay compatible from one install to the next. */
static bool is_general(const char *name)
{
    static const char *const prefixes[] = {"libstdc++.", "libgcc_s.", "libOpenCL.", "libz."};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (text_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

/* The copy of a helper that the driver's own install has: beside it, or one folder up or across. */
static const char *find_own_copy(const struct driver *driver, const char *name)
{
    static const char *const places[] = {".", "..", "../lib", "../lib64"};
    for (size_t i = 0; i < COUNT(places); i++) {
        const char *path = text_format("%s/%s/%s", path_folder(driver->path), places[i], name);
        if (access(path, F_OK) == 0)
            return path_resolved(path);
    }
    return NULL;
}

static void check_folder(struct driver *driver, const char *folder, bool is_unloaded)
{
    const char *searched = *folder ? folder : ".";
    struct dirent **entries;
    int count = scandir(searched, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!strstr(name, ".so") || is_general(name))
            continue;
        const char *found = path_resolved(text_format("%s/%s", searched, name));
        const char *own = find_own_copy(driver, name);
        if (!own || strcmp(own, found) == 0 || strcmp(own, driver->path) == 0)
            continue;
        if (string_list_has(&driver->loaded, found) ||
            (is_unloaded && path_mentions(driver->path, name))) {
            problem_add(&driver->problems, WARNING, "mixed-install", library_path_without(folder),
                        "LD_LIBRARY_PATH makes the driver load %s from another install, in place "
                        "of its own %s",
                        found, own);
            return;
        }
    }
}

void libraries_check_install(struct driver *driver, bool is_unloaded)
{
    string_list folders = library_path_folders();
    ARRAY_FOR_EACH(folder, &folders)
        if (driver->path)
            check_folder(driver, *folder, is_unloaded);
}

/* An LLVM that is linked into another library clashes too, unless its symbols are hidden. The
 * symbol sought is the one that registers LLVM's options, which is where two copies first collide.
 */
static bool has_llvm(const char *library)
{
    const char *name = basename(library);
    return text_has_prefix(name, "libLLVM-") || text_has_prefix(name, "libLLVM.so") ||
           path_exports(library, "_ZN4llvm2cl6Option11addArgumentEv");
}

void libraries_check_llvm(struct diagnosis *diagnosis)
{
    string_list seen = {0};
    struct text users = {0};
    const char *first_icd = NULL;
    ARRAY_FOR_EACH(driver, &diagnosis->drivers)
        ARRAY_FOR_EACH(library, &driver->loaded) {
            if (!has_llvm(*library) || !string_list_add(&seen, *library))
                continue;
            text_printf(&users, "%s%s for %s", users.length ? "; " : "", *library, driver->icd);
            first_icd = first_icd ? first_icd : driver->icd;
        }
    if (seen.count > 1)
        problem_add(
            &diagnosis->problems, WARNING, "two-llvms",
            text_format("export OCL_ICD_VENDORS=%s  # one driver at a time", shell_word(first_icd)),
            "every OpenCL program gets more than one LLVM, and those often crash each "
            "other: %s",
            users.bytes);
}
