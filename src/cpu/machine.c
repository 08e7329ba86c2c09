#include "cpu/machine.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/macros.h"
#include "base/settings.h"
#include "base/ulimit.h"
#include "cpu/cores.h"

enum { PAGE_OF_TEXT = 4096 };
/* A thread's stack and its arena in malloc() take up to 100 MiB of addresses. Under `ulimit -v`
 * half must be left for buffers. */
enum { SPACE_PER_THREAD_BYTES = 256 << 20 };

static struct machine machine;

/* Word `index` of a file as a number. 0 if it is missing, or is "max" or "-1", meaning no limit. */
static uint64_t read_number(const char *folder, const char *name, unsigned index)
{
    char path[PATH_MAX], text[64] = "";
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
        file_read_start(path, text, sizeof text);
    const char *word = index ? strchr(text, ' ') : text;
    long long number = word ? strtoll(word, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static const struct hierarchy {
    const char *controller; /* empty for version 2 */
    const char *quota, *period, *memory;
    unsigned period_word;
} hierarchies[] = {
    {"", "cpu.max", "cpu.max", "memory.max", 1},
    {"cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us", NULL, 0},
    {"memory", NULL, NULL, "memory.limit_in_bytes", 0},
};

static void tighten(struct cgroup_limits *limits, const struct hierarchy *hierarchy,
                    const char *root, const char *group)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/%s%s", root, hierarchy->controller, group) >= PATH_MAX)
        return;
    /* A container sees its own group at the top, whatever path the membership gives. */
    for (char *end = strchr(folder, '\0'); end && end > folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        uint64_t quota = hierarchy->quota ? read_number(folder, hierarchy->quota, 0) : 0;
        uint64_t period =
            quota ? read_number(folder, hierarchy->period, hierarchy->period_word) : 0;
        if (period)
            limits->cores = MIN(limits->cores, DIVIDE_UP(quota, period));
        uint64_t memory = hierarchy->memory ? read_number(folder, hierarchy->memory, 0) : 0;
        if (memory)
            limits->memory_bytes = MIN(limits->memory_bytes, memory);
    }
}

static bool has_controller(const char *list, const char *controller)
{
    size_t length = strlen(controller);
    for (const char *word = list;; word += strcspn(word, ",") + 1) {
        if (strcspn(word, ",") == length && !strncmp(word, controller, length))
            return true;
        if (!strchr(word, ','))
            return false;
    }
}

struct cgroup_limits machine_cgroup_limits(const char *root, const char *membership)
{
    struct cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char copy[PAGE_OF_TEXT];
    (void)snprintf(copy, sizeof copy, "%s", membership);
    for (char *rest = copy; rest;) {
        char *group = strsep(&rest, "\n"); /* "4:cpu,cpuacct:/path" */
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        for (size_t i = 0; group && i < COUNT(hierarchies); i++)
            if (has_controller(controllers, hierarchies[i].controller))
                tighten(&limits, &hierarchies[i], root, group);
    }
    return limits;
}

static void measure(void)
{
    char membership[PAGE_OF_TEXT];
    file_read_start("/proc/self/cgroup", membership, sizeof membership);
    struct cgroup_limits limits = machine_cgroup_limits("/sys/fs/cgroup", membership);
    machine.space_bytes = ulimit_memory_bytes();
    limits.cores = MIN(limits.cores, MAX(machine.space_bytes / SPACE_PER_THREAD_BYTES, 1));
    uint64_t cores = cores_count(), wanted = settings_get()->threads;
    machine.threads = (unsigned)(wanted ? wanted : MIN(cores, limits.cores));
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    machine.memory_bytes = MIN(physical, limits.memory_bytes);
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE), line = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
    if (cache <= 0)
        cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    machine.cache_bytes = cache > 0 ? (uint64_t)cache : 1 << 20;
    machine.cache_line_bytes = line > 0 ? (unsigned)line : 64;
    machine.processor = processor_identify();
}

const struct machine *machine_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return &machine;
}

unsigned machine_clock_mhz(void)
{
    uint64_t khz = read_number("/sys/devices/system/cpu/cpu0/cpufreq", "cpuinfo_max_freq", 0);
    if (khz)
        return (unsigned)(khz / 1000);
    char text[PAGE_OF_TEXT];
    file_read_start("/proc/cpuinfo", text, sizeof text);
    const char *line = strstr(text, "cpu MHz");
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
}
