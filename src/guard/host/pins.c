#include "guard/host/pins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/map.h"
#include "guard/draft.h"
#include "guard/host/probe.h"
#include "guard/host/region.h"

/* Pins are grouped by the heap block or SVM allocation that owns them. The rest share this. */
enum { NO_OWNER = 1 };

struct claim {
    struct claim *next;
    struct host_release release;
    uintptr_t owner;
    const struct callsite *site;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map groups; /* owner -> the head of its list of pins */
static struct claim *claims;
static atomic_bool has_claims, may_have_due_claims;
static _Thread_local uintptr_t lowest_stack_pin = UINTPTR_MAX;

void pins_lock(void)
{
    pthread_mutex_lock(&lock);
}

void pins_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* NULL if the owner has no pins. */
static struct link *group_of(uintptr_t owner)
{
    return map_get(&groups, (void *)owner);
}

static bool join_group(struct pin *pin)
{
    struct link *group = map_get(&groups, (void *)pin->owner);
    if (!group) {
        if (!(group = alloc_zeroed(sizeof *group)) ||
            !map_put(&groups, (void *)pin->owner, group)) {
            free(group);
            return false;
        }
        list_init(group);
    }
    list_insert(group, &pin->of_owner);
    return true;
}

static uintptr_t owner_of(uintptr_t address)
{
    struct host_block block;
    if (!guard.is_heap_tracked || region_is_on_own_stack(address) ||
        !guard.hooks->find_block(address, false, &block) || block.is_freed)
        return NO_OWNER;
    guard.hooks->watch_block(block.start);
    return block.start;
}

static uint64_t digest_of(struct box box)
{
    uint64_t digest = 0;
    for (size_t slice = 0; slice < box.slices; slice++)
        for (size_t row = 0; row < box.rows; row++)
            digest = XXH3_64bits_withSeed(
                (const void *)(box.offset + slice * box.slice_pitch + row * box.row_pitch),
                box.width, digest);
    return digest;
}

static bool touches(const struct pin *pin, uintptr_t start, size_t size_bytes)
{
    return pin->box.offset < start + size_bytes && start < pin->box.offset + box_extent(pin->box);
}

/* A source that the device may also write changes through no fault of the host's. */
static void excuse_changes(struct pin *added)
{
    LIST_FOR_EACH(pin, group_of(added->owner), struct pin, of_owner)
        if ((pin->use != PIN_SOURCE || added->use != PIN_SOURCE) &&
            touches(pin, added->box.offset, box_extent(added->box)))
            pin->has_digest = added->has_digest = false;
}

struct pin *pin_create(const struct call *call, struct box box, enum pin_use use,
                       uintptr_t svm_start, bool wants_digest)
{
    struct pin *pin = alloc_resize(NULL, 1, sizeof *pin);
    if (!pin)
        return NULL;
    /* An SVM allocation may also be a heap block of the driver's, so its key is one higher. */
    *pin = (struct pin){.owner = svm_start ? svm_start + 1 : owner_of(box.offset),
                        .box = box,
                        .use = use,
                        .user = call->api->name,
                        .site = callsite_current(),
                        .has_digest = wants_digest,
                        .digest = wants_digest ? digest_of(box) : 0};
    pins_lock();
    if (guard_is_checking(KIND_HOST_RACE))
        excuse_changes(pin);
    bool is_joined = join_group(pin);
    pins_unlock();
    if (!is_joined) {
        free(pin);
        return NULL;
    }
    if (pin->owner == NO_OWNER && region_is_on_own_stack(box.offset))
        lowest_stack_pin = MIN(lowest_stack_pin, box.offset);
    return pin;
}

void pin_destroy(struct pin *pin)
{
    if (!pin)
        return;
    pins_lock();
    list_remove(&pin->of_owner);
    if (pin->owner != NO_OWNER && list_is_empty(group_of(pin->owner)))
        free(map_remove(&groups, (void *)pin->owner));
    if (claims)
        may_have_due_claims = true;
    pins_unlock();
    free(pin);
}

const char *pin_find_release(const struct pin *pin, const struct callsite **site)
{
    pins_lock();
    const char *verb = pin->release_verb;
    *site = pin->release_site;
    pins_unlock();
    return verb;
}

bool pin_has_changed(const struct pin *pin)
{
    const struct callsite *site;
    if (!pin->has_digest || pin_find_release(pin, &site))
        return false;
    size_t extent = box_extent(pin->box);
    return probe_accessible_bytes(pin->box.offset, extent, false) == extent &&
           digest_of(pin->box) != pin->digest;
}

static bool is_pinned(uintptr_t owner, uintptr_t start, size_t size_bytes)
{
    LIST_FOR_EACH(pin, group_of(owner), struct pin, of_owner)
        if (touches(pin, start, size_bytes))
            return true;
    return false;
}

bool pins_has_any(uintptr_t start, size_t size_bytes)
{
    uintptr_t owner = owner_of(start);
    pins_lock();
    bool has_any = is_pinned(owner, start, size_bytes);
    pins_unlock();
    return has_any;
}

static void report_release(const struct pin *pin, const struct host_release *release)
{
    struct draft *draft = draft_open(KIND_HOST_USE_AFTER_FREE, SEVERITY_ERROR, pin->release_site,
                                     "memory is %s while %s may still %s it", release->verb,
                                     pin->user, pin->use == PIN_SOURCE ? "read" : "write");
    draft_label(draft, release->verb);
    draft_add(draft, "the command uses %zu bytes of it, and the program has not waited for it",
              box_extent(pin->box));
    draft_hint(draft, "wait for the command's event or call clFinish first, or release the memory "
                      "in the event's callback");
    draft_relate(draft, pin->site, "enqueued");
}

static bool claim_from(uintptr_t owner, const struct host_release *release)
{
    pins_lock();
    bool is_claimed = is_pinned(owner, release->start, release->size_bytes);
    pins_unlock();
    if (!is_claimed)
        return false;
    const struct callsite *site = callsite_current();
    struct claim *claim = alloc_zeroed(sizeof *claim);
    bool is_reported = guard.may_miss_order;
    pins_lock();
    LIST_FOR_EACH(pin, group_of(owner), struct pin, of_owner) {
        if (!touches(pin, release->start, release->size_bytes))
            continue;
        pin->release_verb = release->verb;
        pin->release_site = site;
        if (pin->use != PIN_BUFFER && !is_reported) {
            report_release(pin, release);
            is_reported = true;
        }
    }
    /* With no record of it the memory is never released, which is the safe way to fail. */
    if (claim) {
        *claim = (struct claim){claims, *release, owner, site};
        claims = claim;
        has_claims = may_have_due_claims = true;
    }
    pins_unlock();
    return true;
}

bool pins_claim(const struct host_release *release)
{
    if (!claim_from(release->is_heap ? release->start : NO_OWNER, release))
        return false;
    drafts_publish();
    return true;
}

bool pins_claim_svm(const struct host_release *release)
{
    return claim_from(release->start + 1, release);
}

bool pins_find_claimed(uintptr_t address, const struct callsite **site)
{
    if (!has_claims)
        return false;
    pins_lock();
    const struct claim *claim = claims;
    while (claim && address - claim->release.start >= claim->release.size_bytes)
        claim = claim->next;
    *site = claim ? claim->site : NULL;
    pins_unlock();
    return claim;
}

void pins_finish_releases(void)
{
    if (!may_have_due_claims)
        return;
    struct claim *due = NULL;
    pins_lock();
    may_have_due_claims = false;
    for (struct claim **place = &claims, *claim; (claim = *place);) {
        if (is_pinned(claim->owner, claim->release.start, claim->release.size_bytes)) {
            place = &claim->next;
            continue;
        }
        *place = claim->next;
        claim->next = due;
        due = claim;
    }
    has_claims = claims;
    pins_unlock();
    for (struct claim *claim; (claim = due);) {
        due = claim->next;
        claim->release.finish(&claim->release);
        free(claim);
    }
}

static void report_return(struct pin *pin)
{
    pin->release_verb = "gone out of scope";
    if (pin->use == PIN_BUFFER || guard.may_miss_order)
        return;
    struct draft *draft =
        draft_open(KIND_HOST_USE_AFTER_FREE, SEVERITY_ERROR, pin->site,
                   "a function has returned while %s may still %s its local variable", pin->user,
                   pin->use == PIN_SOURCE ? "read" : "write");
    draft_label(draft, "enqueued");
    draft_add(draft, "the command uses %zu bytes of the stack", box_extent(pin->box));
    draft_hint(draft, "make the transfer blocking, or give it memory that outlives the function");
    draft_relate(draft, callsite_current(), "noticed");
}

void pins_check_stack(uintptr_t stack_pointer)
{
    if (stack_pointer <= lowest_stack_pin || !guard.settings->is_under_run ||
        !region_is_on_own_stack(stack_pointer))
        return;
    lowest_stack_pin = UINTPTR_MAX;
    pins_lock();
    LIST_FOR_EACH(pin, group_of(NO_OWNER), struct pin, of_owner) {
        if (pin->release_verb || !region_is_on_own_stack(pin->box.offset))
            continue;
        if (pin->box.offset < stack_pointer)
            report_return(pin);
        else
            lowest_stack_pin = MIN(lowest_stack_pin, pin->box.offset);
    }
    pins_unlock();
}
