/* The ICD loader that programs get, and the drivers as it would find them. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/doctor/paths.h"
#include "cli/doctor/probe.h"
#include "cli/doctor/steps.h"
#include "cli/icd_file.h"

enum { MOST_ICD_BYTES = 65536 };

static void report_other_loaders(struct diagnosis *diagnosis)
{
    string_list copies = library_copies(LOADER_NAME);
    ARRAY_FOR_EACH(copy, &copies)
        if (strcmp(*copy, diagnosis->loader) != 0 && !path_foreign_kind(*copy))
            problem_add(
                &diagnosis->problems, WARNING, "several-loaders",
                text_format("LD_PRELOAD=%s PROGRAM  # to use the other one", shell_word(*copy)),
                "programs get the loader %s, which hides %s; loaders differ in the "
                "variables that they heed and the OpenCL version that they offer",
                diagnosis->loader, *copy);
}

void loader_examine(struct diagnosis *diagnosis, unsigned timeout_s)
{
    const struct probe *probe = probe_run(&(struct probe_request){
        .library = LOADER_NAME, .depth = PROBE_LOAD_ONLY, .timeout_s = timeout_s});
    if (probe->outcome == PROBE_PASSED) {
        diagnosis->loader = path_resolved(probe->path);
        report_other_loaders(diagnosis);
        return;
    }
    const char *fix = "sudo apt install --reinstall ocl-icd-libopencl1";
    string_list folders = library_path_folders();
    ARRAY_FOR_EACH(folder, &folders)
        if (access(text_format("%s/" LOADER_NAME, *folder), F_OK) == 0)
            fix = library_path_without(*folder);
    problem_add(&diagnosis->problems, FATAL, "no-loader", fix,
                "programs cannot load the OpenCL loader: %s",
                *probe->error ? probe->error : "it crashes or hangs as it is loaded");
}

/* Loaders have no call that says which variables they read, but the names are in their files. With
 * no loader, it is as if Debian's were there. */
static bool heeds(const struct diagnosis *diagnosis, const char *variable)
{
    return diagnosis->loader ? path_mentions(diagnosis->loader, variable)
                             : strcmp(variable, "OCL_ICD_FILENAMES") != 0;
}

static bool is_ocl_icd(const struct diagnosis *diagnosis)
{
    return heeds(diagnosis, "OCL_ICD_DEBUG") || heeds(diagnosis, "OCL_ICD_PLATFORM_SORT");
}

static const char *variable_value(struct diagnosis *diagnosis, const char *variable)
{
    const char *value = getenv(variable);
    if (!value || !*value)
        return NULL;
    if (heeds(diagnosis, variable))
        return value;
    problem_add(&diagnosis->problems, WARNING, "ignored-variable",
                text_format("unset %s", variable), "%s is set, but this loader does not read it",
                variable);
    return NULL;
}

static void report_flaws(struct driver *driver, unsigned flaws, bool reads_one_line)
{
    static const struct {
        enum icd_flaw flaw;
        const char *kind, *what;
    } rows[] = {
        {ICD_BYTE_ORDER_MARK, "icd-bom", "a byte-order mark"},
        {ICD_CARRIAGE_RETURN, "icd-crlf", "a Windows line end (CRLF)"},
        {ICD_SPACES, "icd-whitespace", "stray spaces or a leading blank line"},
        {ICD_MORE_LINES, "icd-extra-lines", "more than one line"},
    };
    const char *fix = text_format("printf '%%s\\n' %s | sudo tee %s", shell_word(driver->library),
                                  shell_word(driver->icd));
    if (reads_one_line)
        flaws &= ~(unsigned)ICD_MORE_LINES;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (flaws & rows[i].flaw)
            problem_add(&driver->problems, FATAL, rows[i].kind, fix,
                        "the file has %s, which the loader takes for part of the library's name",
                        rows[i].what);
}

static void read_icd(const struct diagnosis *diagnosis, struct driver *driver)
{
    const char *word = shell_word(driver->icd);
    const char *removal = text_format("sudo rm %s  # or reinstall the driver", word);
    struct stat status = {0};
    struct text contents = {0};
    int error = stat(driver->icd, &status) ? errno : 0;
    bool is_special = !error && !S_ISREG(status.st_mode);
    if (!error && !is_special && !file_read(driver->icd, MOST_ICD_BYTES, &contents))
        error = errno;
    if (error || is_special) {
        problem_add(&driver->problems, FATAL, "icd-unreadable",
                    error == EACCES ? text_format("sudo chmod a+r %s", word) : removal,
                    "the file cannot be read: %s",
                    error ? strerror(error) : "it is not a regular file");
        return;
    }
    if (status.st_mode & S_IWOTH)
        problem_add(&driver->problems, WARNING, "icd-world-writable",
                    text_format("sudo chmod o-w %s", word),
                    "anyone may rewrite the file, and so run code in every OpenCL program");
    struct icd_text icd = icd_file_parse(text_string(&contents), contents.length);
    if (!*icd.library) {
        problem_add(&driver->problems, FATAL, "icd-empty", removal, "the file names no library");
        return;
    }
    driver->library = icd.library;
    report_flaws(driver, icd.flaws, is_ocl_icd(diagnosis));
}

static void add_icd(struct diagnosis *diagnosis, const char *path)
{
    struct driver driver = {.icd = path};
    read_icd(diagnosis, &driver);
    ARRAY_PUSH(&diagnosis->drivers, driver);
}

static void add_library(struct diagnosis *diagnosis, const char *library)
{
    ARRAY_PUSH(&diagnosis->drivers, (struct driver){.icd = library, .library = library});
}

static bool is_icd_name(const char *name)
{
    size_t length = strlen(name);
    return length > strlen(".icd") && strcmp(name + length - strlen(".icd"), ".icd") == 0;
}

static void add_folder(struct diagnosis *diagnosis, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++)
        if (is_icd_name(entries[i]->d_name))
            add_icd(diagnosis, text_format("%s%s%s", folder, separator, entries[i]->d_name));
}

/* To ocl-icd, OCL_ICD_VENDORS may also be one .icd file or a library. */
static void add_chosen(struct diagnosis *diagnosis, const char *chosen, const char *folder)
{
    struct stat status;
    const char *inside = text_format("%s/%s", folder, chosen);
    if (!is_ocl_icd(diagnosis) || (stat(chosen, &status) == 0 && S_ISDIR(status.st_mode)))
        add_folder(diagnosis, chosen);
    else if (!is_icd_name(chosen))
        add_library(diagnosis, chosen);
    else
        add_icd(diagnosis, !strchr(chosen, '/') && access(inside, F_OK) == 0 ? inside : chosen);
}

/* Early Khronos loaders, the CUDA toolkit's among them, join the folder to a name with no slash. */
static void check_final_slash(struct diagnosis *diagnosis, const char *chosen)
{
    if (is_ocl_icd(diagnosis) || chosen[strlen(chosen) - 1] == '/' || !diagnosis->drivers.count)
        return;
    problem_add(&diagnosis->problems, WARNING, "vendors-without-slash",
                text_format("export OCL_ICD_VENDORS=%s", shell_word(text_format("%s/", chosen))),
                "OCL_ICD_VENDORS does not end in '/', without which some loaders of this family, "
                "such as the CUDA toolkit's, find no driver");
}

void loader_list_drivers(struct diagnosis *diagnosis)
{
    const char *names = variable_value(diagnosis, "OCL_ICD_FILENAMES");
    char *rest = names ? alloc_string(names) : NULL;
    for (const char *library; (library = strsep(&rest, ":"));)
        if (*library)
            add_library(diagnosis, library);

    const char *moved = variable_value(diagnosis, "OPENCL_VENDOR_PATH");
    const char *chosen = variable_value(diagnosis, "OCL_ICD_VENDORS");
    const char *folder = moved ? moved : "/etc/OpenCL/vendors";
    if (chosen) {
        add_chosen(diagnosis, chosen, folder);
        check_final_slash(diagnosis, chosen);
    } else {
        add_folder(diagnosis, folder);
    }
    if (diagnosis->drivers.count)
        return;
    const char *fix = "belay run PROGRAM  # or install your device's OpenCL driver";
    if (chosen || moved)
        fix = chosen ? "unset OCL_ICD_VENDORS" : "unset OPENCL_VENDOR_PATH";
    problem_add(&diagnosis->problems, FATAL, "no-drivers", fix,
                "the loader looks in %s, which has no .icd file, so programs find no platform",
                chosen ? chosen : folder);
}
