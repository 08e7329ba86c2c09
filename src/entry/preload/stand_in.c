/* The stand-in for the OpenCL loader: each function jumps to the guard's. */
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "entry/loader.h"
#include "entry/preload/blocks.h"
#include "entry/preload/preload.h"
#include "guard/api.h"

static const cl_icd_dispatch *_Atomic guarded;
static const struct host_claimant *_Atomic claimant;

static void set_claimant(const struct host_claimant *chosen)
{
    claimant = chosen;
}

bool preload_is_wanted(const struct host_release *release)
{
    return claimant && claimant->would_claim(release);
}

bool preload_offer(const struct host_release *release)
{
    return claimant && claimant->claim(release);
}

EXPORTED const struct host_hooks belay_host_hooks = {
    .find_block = blocks_find,
    .confirm_freed = allocator_confirm_freed,
    .confirm_size = allocator_confirm_size,
    .find_mapping = mappings_find,
    .has_lost_mappings = mappings_are_lost,
    .may_be_protected = mappings_may_be_protected,
    .is_unmapping_deferred = deferred_has,
    .set_claimant = set_claimant,
    .watch_block = allocator_watch_block,
    .quarantine_block = allocator_quarantine_block,
    .set_in_driver = shield_set_in_driver,
    .is_driver_thread = shield_is_driver_thread,
    .count_joins = joins_count,
};

static __attribute__((noinline)) const cl_icd_dispatch *open_guard(const void *caller)
{
    static atomic_bool has_failed;
    Dl_info self;
    char path[PATH_MAX];
    if (has_failed || !dladdr((void *)&guarded, &self))
        return NULL;
    snprintf(path, sizeof path, "%.*s../libbelay.so",
             (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *open_dispatch = library ? dlsym(library, "belay_loader_dispatch") : NULL;
    if (open_dispatch)
        guarded = ((const cl_icd_dispatch *(*)(const void *))open_dispatch)(caller);
    else
        dprintf(STDERR_FILENO, "belay: error: %s\n", dlerror());
    has_failed = !guarded;
    return guarded;
}

/* With no guard there is no platform, and so no handle that any other call could accept. */
static intptr_t no_platform(enum api_id id, bool returns_code)
{
    if (!returns_code)
        return 0;
    return id == API_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_PLATFORM;
}

/* A jump, not a call, so that the guard sees the application's own return address. */
#define DEFINE_STAND_IN(name, result, return_, parameters, arguments)                              \
    EXPORTED result name parameters                                                                \
    {                                                                                              \
        const cl_icd_dispatch *table = guarded;                                                    \
        if (!table)                                                                                \
            table = open_guard(__builtin_return_address(0));                                       \
        return_ table                                                                              \
            ? table->name arguments                                                                \
            : (result)no_platform(API_##name, __builtin_types_compatible_p(result, int));          \
    }
API_DISPATCHED_CALLS(DEFINE_STAND_IN)
