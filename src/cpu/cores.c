#include "cpu/cores.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fork.h"
#include "base/macros.h"
#include "base/text.h"

struct core_set {
    cpu_set_t parts[8]; /* Linux takes up to 8,192 cores */
};

static struct {
    struct core_set all, of_main_thread;
    pid_t process;
} seen;

static bool read_set(pid_t thread, struct core_set *set)
{
    return !sched_getaffinity(thread, sizeof *set, set->parts);
}

static void add_threads(struct core_set *all)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    struct core_set own;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && read_set(thread, &own))
            CPU_OR_S(sizeof own, all->parts, all->parts, own.parts);
    }
    closedir(threads);
}

/* Python's wheels bring it under names such as libgomp-a34b3233.so.1. */
static int find_libgomp(struct dl_phdr_info *file, size_t size_bytes, void *path)
{
    (void)size_bytes;
    if (!text_has_prefix(basename(file->dlpi_name), "libgomp"))
        return 0;
    *(char **)path = alloc_string(file->dlpi_name);
    return 1;
}

static void add_places(void *openmp, struct core_set *all)
{
    int (*count_places)(void) = (int (*)(void))dlsym(openmp, "omp_get_num_places");
    int (*count_cores)(int) = (int (*)(int))dlsym(openmp, "omp_get_place_num_procs");
    void (*list_cores)(int, int *) = (void (*)(int, int *))dlsym(openmp, "omp_get_place_proc_ids");
    for (int place = 0; count_places && count_cores && list_cores && place < count_places();
         place++) {
        int count = count_cores(place), *cores = alloc_array((size_t)count, sizeof *cores);
        if (!cores)
            return;
        list_cores(place, cores);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)cores[i], sizeof *all, all->parts);
        free(cores);
    }
}

/* GCC's OpenMP pins the main thread as it is loaded, long before its other threads exist. LLVM's,
 * which may go by the same name, pins nothing until it is first called, and so must not be asked.
 */
static void add_openmp_places(struct core_set *all)
{
    OWNED char *path = NULL;
    fork_hold_off();
    dl_iterate_phdr(find_libgomp, (void *)&path);
    void *openmp = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (openmp) {
        if (!dlsym(openmp, "__kmpc_fork_call"))
            add_places(openmp, all);
        dlerror(); /* the application must not find our failed look-up */
        dlclose(openmp);
    }
    fork_allow();
}

static void measure(void)
{
    seen.process = getpid();
    if (!read_set(seen.process, &seen.of_main_thread))
        return;
    seen.all = seen.of_main_thread;
    if (CPU_COUNT_S(sizeof seen.all, seen.all.parts) >= sysconf(_SC_NPROCESSORS_ONLN))
        return;
    add_threads(&seen.all);
    add_openmp_places(&seen.all);
}

unsigned cores_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    long count = CPU_COUNT_S(sizeof seen.all, seen.all.parts);
    return (unsigned)MAX(count ? count : sysconf(_SC_NPROCESSORS_ONLN), 1);
}

/* A pool of forked processes may give each its own cores, after they were counted. */
void cores_adopt(void)
{
    struct core_set now;
    bool has_moved = getpid() != seen.process && read_set(getpid(), &now) &&
                     !CPU_EQUAL_S(sizeof now, now.parts, seen.of_main_thread.parts);
    sched_setaffinity(0, sizeof now, has_moved ? now.parts : seen.all.parts);
}
