#include "cpu/stop.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/map.h"
#include "base/settings.h"
#include "report/debugger.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map places;

/* By name, since one line has a site in every variant and in every build of its program. */
static const void *place_of(const struct launch *launch, const struct fault *fault)
{
    const struct abi_site *site = fault->site;
    const char *name = launch->request.kernel->name;
    const uint64_t parts[] = {fault->kind, site->kind, site->line, XXH3_64bits(name, strlen(name)),
                              XXH3_64bits(site->file, strlen(site->file))};
    return (const void *)(XXH3_64bits(parts, sizeof parts) | 1);
}

bool stop_is_made(const struct launch *launch, const struct fault *fault)
{
    if (!settings_get()->gdb)
        return false;
    pthread_mutex_lock(&lock);
    bool is_made = map_get(&places, place_of(launch, fault));
    pthread_mutex_unlock(&lock);
    return is_made;
}

void stop_at_fault(const struct launch *launch, const struct fault *fault)
{
    if (!settings_get()->gdb || !settings_is_checking(fault->kind))
        return;
    const void *place = place_of(launch, fault);
    pthread_mutex_lock(&lock);
    bool is_first = !map_get(&places, place) && map_put(&places, place, &places);
    pthread_mutex_unlock(&lock);
    if (!is_first)
        return;
    OWNED struct text words = {0};
    fault_describe(launch, fault, &words);
    file_write_fd(STDERR_FILENO, words.bytes, words.length);
    debugger_stop_in_kernel((const void *)launch->code->run);
}
