#include "report/callsite.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "report/unwind.h"

enum { BUCKET_COUNT = 4096, MOST_RECORDS = 200000, MOST_OWN_FRAMES = 8 };

static _Atomic(const struct callsite *) buckets[BUCKET_COUNT];
static atomic_uint record_count;
static _Thread_local struct callsite_scope *current_scope;
static uintptr_t own_start, own_bytes;

/* Linked into a program rather than a library, Belay's code cannot be told apart by address. */
__attribute__((constructor)) static void find_own_code(void)
{
    struct dl_find_object self;
    if (_dl_find_object(&own_start, &self) || !*self.dlfo_link_map->l_name)
        return;
    own_start = (uintptr_t)self.dlfo_map_start;
    own_bytes = (uintptr_t)self.dlfo_map_end - own_start;
}

const struct callsite *callsite_intern(void *const *frames, size_t count)
{
    count = MIN(count, CALLSITE_MAX_FRAMES);
    size_t frames_bytes = count * sizeof *frames;
    _Atomic(const struct callsite *) *bucket =
        &buckets[XXH3_64bits((const void *)frames, frames_bytes) % BUCKET_COUNT];
    const struct callsite *first = atomic_load(bucket);
    struct callsite *added = NULL;
    for (;;) {
        for (const struct callsite *site = first; site; site = site->next_in_bucket)
            if (site->frame_count == count &&
                !memcmp((const void *)site->frames, (const void *)frames, frames_bytes)) {
                free(added);
                return site;
            }
        if (!added) {
            if (!count || record_count >= MOST_RECORDS ||
                !(added = alloc_zeroed(sizeof *added + frames_bytes)))
                return NULL;
            added->number = ++record_count;
            added->frame_count = (uint32_t)count;
            memcpy((void *)added->frames, (const void *)frames, frames_bytes);
        }
        added->next_in_bucket = first;
        if (atomic_compare_exchange_strong(bucket, &first, added))
            return added;
    }
}

const struct callsite *callsite_current(void)
{
    struct callsite_scope *scope = current_scope;
    if (scope && scope->is_captured)
        return scope->site;
    void *frames[MOST_OWN_FRAMES + CALLSITE_MAX_FRAMES];
    size_t count = unwind_return_addresses(frames, COUNT(frames)), kept = 0;
    for (size_t i = 0; i < count; i++)
        if ((uintptr_t)frames[i] - own_start >= own_bytes)
            frames[kept++] = frames[i];
    const struct callsite *site = callsite_intern(frames, kept);
    if (scope)
        *scope = (struct callsite_scope){site, true};
    return site;
}

struct callsite_scope *callsite_swap_scope(struct callsite_scope *scope)
{
    struct callsite_scope *before = current_scope;
    current_scope = scope;
    return before;
}
