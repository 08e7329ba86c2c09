/* Probes the drivers, each alone and then all together, and says what the outcomes mean. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/processor.h"
#include "cli/doctor/paths.h"
#include "cli/doctor/probe.h"
#include "cli/doctor/steps.h"

static const char *const step_names[] = {
    [STEP_LOAD] = "load",   [STEP_LIST] = "list", [STEP_CONTEXT] = "context",
    [STEP_BUILD] = "build", [STEP_RUN] = "run",   [STEP_CHECK] = "check",
    [STEP_EXIT] = "exit",
};

static const char *fix_by_disabling(const struct driver *driver)
{
    if (driver->icd == driver->library)
        return "unset OCL_ICD_VENDORS OCL_ICD_FILENAMES  # or reinstall the driver";
    return text_format("sudo mv %s %s  # or reinstall the driver", shell_word(driver->icd),
                       shell_word(text_format("%s.disabled", driver->icd)));
}

static void report_failure(problem_list *problems, const struct probe *probe, const char *subject,
                           const char *fix, unsigned timeout_s)
{
    struct text place = {0};
    text_printf(&place, "at the %s step", step_names[probe->step]);
    if (*probe->device)
        text_printf(&place, " for '%s'", probe->device);
    const char *library = probe_blamed_library(probe);
    if (library)
        text_printf(&place, ", in %s", library);
    if (probe->outcome == PROBE_HUNG)
        problem_add(problems, FATAL, "driver-hang", fix, "%s hung for %u s %s", subject, timeout_s,
                    place.bytes);
    else if (probe->outcome == PROBE_CRASHED)
        problem_add(problems, FATAL, "driver-crash", fix, "%s died of SIG%s %s", subject,
                    probe->status < SIGRTMIN ? sigabbrev_np(probe->status) : "RT", place.bytes);
    else if (probe->outcome == PROBE_EXITED)
        problem_add(problems, FATAL, "driver-crash", fix,
                    "%s ended the process, with status %d, %s", subject, probe->status,
                    place.bytes);
    else
        problem_add(problems, FATAL, probe->step == STEP_CHECK ? "wrong-result" : "driver-error",
                    fix, "%s failed %s: %s", subject, place.bytes, probe->error);
}

/* Where the library is, given that it could not be loaded. */
static const char *find_library(const char *library)
{
    if (strchr(library, '/'))
        return access(library, F_OK) == 0 ? path_resolved(library) : NULL;
    string_list copies = library_copies(library);
    ARRAY_FOR_EACH(copy, &copies)
        if (!path_foreign_kind(*copy))
            return *copy;
    return copies.count ? copies.items[0] : NULL;
}

static void report_load_error(struct driver *driver, const char *error)
{
    problem_list *problems = &driver->problems;
    const char *fix = fix_by_disabling(driver);
    const char *foreign = driver->path ? path_foreign_kind(driver->path) : NULL;
    const char *not_found = strstr(error, ": cannot open shared object file: No such");
    const char *absent = not_found ? text_format("%.*s", (int)(not_found - error), error) : "";
    if (!driver->path && not_found)
        problem_add(problems, FATAL, "missing-library", fix, "the library %s does not exist",
                    driver->library);
    else if (foreign)
        problem_add(problems, FATAL, "wrong-architecture", fix,
                    "%s is %s, which " PROCESSOR_ARCHITECTURE " programs cannot load", driver->path,
                    foreign);
    else if (not_found)
        problem_add(
            problems, FATAL, "missing-dependency",
            text_format("apt-file search %s  # then install that package", shell_word(absent)),
            "the driver needs %s, which is not installed or not on the library path", absent);
    else if (strstr(error, "version `") || strstr(error, "undefined symbol"))
        problem_add(problems, FATAL, "missing-symbol-version",
                    text_format("ldd -r %s  # then upgrade the library that it names",
                                shell_word(driver->path ? driver->path : driver->library)),
                    "the driver needs a newer library than it gets: %s", error);
    else
        problem_add(problems, FATAL, "load-failure", fix, "the library cannot be loaded: %s",
                    error);
}

static void report_signals(struct driver *driver, uint64_t replaced)
{
    struct text names = {0};
    for (int number = 1; number < SIGRTMIN; number++)
        if (replaced >> (number - 1) & 1)
            text_printf(&names, "%sSIG%s", names.length ? ", " : "", sigabbrev_np(number));
    if (replaced)
        problem_add(&driver->problems, WARNING, "signal-handlers",
                    text_format("belay run --driver=%s PROGRAM", shell_word(driver->icd)),
                    "the driver replaces the program's handlers of %s, which breaks runtimes such "
                    "as Mono and Java",
                    names.length ? names.bytes : "real-time signals");
}

/* A driver that brings its own libstdc++ gets the system's in a program that has loaded that. */
static void try_as_cxx_program(struct driver *driver, unsigned timeout_s)
{
    static const char runtime[] = "libstdc++.so.6";
    ARRAY_FOR_EACH(library, &driver->loaded) {
        if (!text_has_prefix(basename(*library), runtime))
            continue;
        const struct probe *probe = probe_run(
            &(struct probe_request){driver->library, runtime, PROBE_LOAD_ONLY, timeout_s});
        if (probe->outcome == PROBE_FAILED)
            problem_add(&driver->problems, WARNING, "missing-symbol-version",
                        text_format("LD_PRELOAD=%s PROGRAM", shell_word(*library)),
                        "the driver vanishes from C++ programs, which load an older libstdc++ "
                        "before it can load its own: %s",
                        probe->error);
    }
}

/* False if the driver's fault would also spoil a probe of all drivers together. A failure before it
 * has listed a platform does not, since a loader skips such a driver. */
static bool examine_alone(struct driver *driver, unsigned timeout_s)
{
    const struct probe *probe =
        probe_run(&(struct probe_request){driver->library, NULL, PROBE_DRIVER, timeout_s});
    driver->path = *probe->path ? path_resolved(probe->path) : find_library(driver->library);
    driver->loaded = probe_loaded_libraries(probe);
    for (unsigned i = 0; i < probe->device_count; i++)
        ARRAY_PUSH(&driver->devices, probe->devices[i]);
    if (probe->outcome == PROBE_FAILED && probe->step == STEP_LOAD)
        report_load_error(driver, probe->error);
    else if (probe->outcome != PROBE_PASSED)
        report_failure(&driver->problems, probe, "the driver", fix_by_disabling(driver), timeout_s);
    else if (!probe->device_count)
        problem_add(&driver->problems, WARNING, "no-devices", fix_by_disabling(driver),
                    "the driver finds no device: its hardware or its kernel module is missing");
    if (probe->outcome == PROBE_PASSED)
        try_as_cxx_program(driver, timeout_s);
    report_signals(driver, probe->replaced_signals);
    libraries_check_install(driver, probe->step == STEP_LOAD);
    return probe->outcome == PROBE_PASSED ||
           (probe->outcome == PROBE_FAILED && !probe->platform_count);
}

static const struct driver *find_duplicate(const struct diagnosis *diagnosis,
                                           const struct driver *driver)
{
    for (const struct driver *other = diagnosis->drivers.items; other < driver; other++)
        if (driver->path && other->path && strcmp(driver->path, other->path) == 0 &&
            !problems_are_fatal(&other->problems))
            return other;
    return NULL;
}

static void judge_together(struct diagnosis *diagnosis, const struct probe *probe,
                           size_t device_count, unsigned timeout_s)
{
    static const char fix[] = "export OCL_ICD_VENDORS=FILE.icd  # to use one driver at a time";
    if (probe->outcome != PROBE_PASSED)
        report_failure(&diagnosis->problems, probe, "with all drivers loaded together, the probe",
                       fix, timeout_s);
    else if (probe->device_count < MIN(device_count, PROBE_MOST_DEVICES))
        problem_add(&diagnosis->problems, FATAL, "hidden-driver", "OCL_ICD_DEBUG=7 clinfo -l",
                    "the loader offers %u of the %zu devices that work alone: it refuses a driver, "
                    "or one driver's libraries keep another from loading",
                    probe->device_count, device_count);
}

void drivers_examine(struct diagnosis *diagnosis, unsigned timeout_s)
{
    bool is_safe = true;
    size_t device_count = 0;
    ARRAY_FOR_EACH(driver, &diagnosis->drivers) {
        if (!driver->library)
            continue;
        is_safe &= examine_alone(driver, timeout_s);
        const struct driver *duplicate = find_duplicate(diagnosis, driver);
        if (duplicate)
            problem_add(&driver->problems, WARNING, "duplicate-driver", fix_by_disabling(driver),
                        "%s names the same library, so some loaders list its devices twice",
                        duplicate->icd);
        else if (!problems_are_fatal(&driver->problems))
            device_count += driver->devices.count;
    }
    const struct probe *together = NULL;
    if (diagnosis->loader && is_safe && device_count)
        together = probe_run(&(struct probe_request){LOADER_NAME, NULL, PROBE_LOADER, timeout_s});
    libraries_check_llvm(diagnosis);
    if (together)
        judge_together(diagnosis, together, device_count, timeout_s);
}
