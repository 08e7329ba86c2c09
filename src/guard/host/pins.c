/* Nothing is allocated or freed under the lock, because an allocator may call munmap(). */
#include "guard/host/pins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fork.h"
#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/objects/svm.h"
#include "guard/probe.h"
#include "report/unwind.h"

enum { PATIENCE_NS = 250000000 };

/* A release that has been put off. */
struct claim {
    struct interval place;
    struct claim *next_due;
    struct host_release release;
    const struct callsite *site;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pthread_t holder;
static atomic_bool is_holder_stopped;
static struct intervals pins[PIN_OWNER_COUNT][PIN_USE_COUNT], claims[PIN_OWNER_COUNT], digested;
static struct claim *_Atomic due_claims;
static atomic_size_t claim_count, pin_count;
static atomic_bool has_missed_release;
static _Thread_local uintptr_t lowest_stack_pin = UINTPTR_MAX;

void pins_lock(void)
{
    pthread_mutex_lock(&lock);
    atomic_store_explicit(&holder, pthread_self(), memory_order_relaxed);
}

void pins_unlock(void)
{
    atomic_store_explicit(&holder, 0, memory_order_relaxed);
    atomic_store_explicit(&is_holder_stopped, false, memory_order_relaxed);
    pthread_mutex_unlock(&lock);
}

/* For the hooks, whose caller the holder may be waiting for: a handler of a signal or of fork()
 * runs on the holder's own thread, and a collector unmaps while it has the other threads stopped.
 */
static bool try_locking(void)
{
    if (pthread_mutex_trylock(&lock)) {
        if (is_holder_stopped || pthread_equal(holder, pthread_self()))
            return false;
        struct timespec end = clock_timespec(clock_read_ns(CLOCK_REALTIME) + PATIENCE_NS);
        if (pthread_mutex_timedlock(&lock, &end)) {
            is_holder_stopped = true;
            return false;
        }
    }
    atomic_store_explicit(&holder, pthread_self(), memory_order_relaxed);
    return true;
}

void pins_note_child(void)
{
    has_missed_release = false;
}

bool pins_have_missed_release(void)
{
    return has_missed_release;
}

static bool is_of_command(size_t use)
{
    return use == PIN_SOURCE || use == PIN_DESTINATION;
}

/* A forked child has its own copy of the memory, and need never run its parent's commands. */
static bool is_of_own_command(const struct pin *pin)
{
    return is_of_command(pin->use) && pin->generation == fork_generation();
}

static void watch_block_at(uintptr_t address)
{
    struct host_block block;
    if (guard.is_heap_tracked && guard.hooks->find_block(address, false, &block) && !block.is_freed)
        guard.hooks->watch_block(block.start);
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

static void forget_digests(uintptr_t start, uintptr_t end)
{
    INTERVALS_FOR_EACH(node, &digested, start, end)
        intervals_remove(node);
}

void pins_excuse_changes(uintptr_t start, size_t size_bytes)
{
    pins_lock();
    forget_digests(start, saturating_add(start, size_bytes));
    pins_unlock();
}

static bool may_device_write(uintptr_t start, uintptr_t end)
{
    for (size_t owner = 0; owner < PIN_OWNER_COUNT; owner++)
        if (intervals_find(&pins[owner][PIN_DESTINATION], start, end, NULL) ||
            intervals_find(&pins[owner][PIN_BUFFER], start, end, NULL))
            return true;
    return false;
}

/* A digest proves nothing of bytes that the device may change. Reading them for it would also look
 * like an access of the host's, if they are covered. */
static bool is_worth_digest(uintptr_t start, uintptr_t end)
{
    pins_lock();
    bool is_worth = !may_device_write(start, end);
    pins_unlock();
    return is_worth;
}

struct pin *pin_create(const struct call *call, struct box box, enum pin_use use,
                       enum pin_owner owner, bool wants_digest)
{
    struct pin *pin = alloc_resize(NULL, 1, sizeof *pin);
    if (!pin)
        return NULL;
    uintptr_t start = box.offset, end = saturating_add(start, box_extent(box));
    wants_digest = wants_digest && is_worth_digest(start, end);
    *pin = (struct pin){.box = box,
                        .use = use,
                        .owner = owner,
                        .generation = fork_generation(),
                        .user = call->api->name,
                        .site = callsite_current(),
                        .digest = wants_digest ? digest_of(box) : 0};
    if (owner == PIN_OF_PROGRAM && region_is_on_own_stack(start))
        lowest_stack_pin = MIN(lowest_stack_pin, start);
    else if (owner == PIN_OF_PROGRAM)
        watch_block_at(start);
    pins_lock();
    pin_count++;
    intervals_insert(&pins[owner][use], &pin->place, start, end);
    if (use == PIN_DESTINATION || use == PIN_BUFFER)
        forget_digests(start, end);
    else if (wants_digest && !may_device_write(start, end))
        intervals_insert(&digested, &pin->digested, start, end);
    pins_unlock();
    return pin;
}

/* A program can tell that an unmapping has been put off, so an idle buffer does not hold one up. */
static bool is_held_up(enum pin_owner owner, const struct host_release *release)
{
    uintptr_t end = saturating_add(release->start, release->size_bytes);
    for (size_t use = 0; use < PIN_USE_COUNT; use++)
        if ((is_of_command(use) || !release->is_unmapping) &&
            intervals_find(&pins[owner][use], release->start, end, NULL))
            return true;
    return false;
}

static void make_due_if_free(enum pin_owner owner, struct claim *claim)
{
    if (is_held_up(owner, &claim->release))
        return;
    intervals_remove(&claim->place);
    claim_count--;
    claim->next_due = due_claims;
    due_claims = claim;
}

void pin_destroy(struct pin *pin)
{
    if (!pin)
        return;
    pins_lock();
    pin_count--;
    intervals_remove(&pin->place);
    intervals_remove(&pin->digested);
    INTERVALS_FOR_EACH(node, &claims[pin->owner], pin->place.start, pin->place.end)
        make_due_if_free(pin->owner, INTERVAL_ITEM(node, struct claim, place));
    pins_unlock();
    free(pin);
}

struct pin_release pin_find_release(const struct pin *pin)
{
    pins_lock();
    struct pin_release release = {pin->release_verb, pin->release_site, !pin->place.set};
    pins_unlock();
    return release;
}

bool pins_is_shared(const struct pin *pin)
{
    bool is_shared = false;
    pins_lock();
    for (size_t use = 0; is_of_command(use); use++)
        INTERVALS_FOR_EACH(node, &pins[pin->owner][use], pin->place.start, pin->place.end)
            if ((is_shared |= node != &pin->place))
                break;
    pins_unlock();
    return is_shared;
}

bool pin_has_changed(const struct pin *pin)
{
    pins_lock();
    bool has_digest = pin->digested.set;
    pins_unlock();
    size_t extent = box_extent(pin->box);
    return has_digest && probe_accessible_bytes(pin->box.offset, extent, false) == extent &&
           digest_of(pin->box) != pin->digest;
}

static void mark_released(struct pin *pin, const char *verb, const struct callsite *site)
{
    pin->release_verb = verb;
    pin->release_site = site;
    intervals_remove(&pin->digested);
}

/* Returns a copy of the pin of one of the commands that need the memory, or an empty one. */
static struct pin mark_all_released(enum pin_owner owner, const struct host_release *release,
                                    const struct callsite *site)
{
    struct pin witness = {0};
    uintptr_t end = saturating_add(release->start, release->size_bytes);
    for (size_t use = 0; use < PIN_USE_COUNT; use++)
        INTERVALS_FOR_EACH(node, &pins[owner][use], release->start, end) {
            struct pin *pin = INTERVAL_ITEM(node, struct pin, place);
            mark_released(pin, release->verb, site);
            if (!is_of_command(use) && release->is_unmapping)
                intervals_remove(node);
            else if (is_of_own_command(pin) && !witness.user)
                witness = *pin;
        }
    return witness;
}

static void report_release(const struct pin *pin)
{
    struct draft *draft = draft_open(KIND_HOST_USE_AFTER_FREE, SEVERITY_ERROR, pin->release_site,
                                     "memory is %s while %s may still %s it", pin->release_verb,
                                     pin->user, pin->use == PIN_SOURCE ? "read" : "write");
    draft_label(draft, pin->release_verb);
    draft_add(draft, "the command uses %zu bytes of it, and the program has not waited for it",
              box_extent(pin->box));
    draft_hint(draft, "wait for the command's event or call clFinish first, or release the memory "
                      "in the event's callback");
    draft_relate(draft, pin->site, "enqueued");
}

static bool is_pinned(enum pin_owner owner, const struct host_release *release)
{
    if (!try_locking()) {
        if (pin_count)
            has_missed_release = true;
        return false;
    }
    bool is_found = is_held_up(owner, release);
    pins_unlock();
    return is_found;
}

/* For a release that touches a pin. */
static bool claim_from(enum pin_owner owner, const struct host_release *release)
{
    const struct callsite *site = callsite_current();
    /* With no record of it the memory is never released, which is the safe way to fail. */
    struct claim *claim = release->finish ? alloc_zeroed(sizeof *claim) : NULL;
    pins_lock();
    struct pin witness = mark_all_released(owner, release, site);
    if (claim) {
        *claim = (struct claim){.release = *release, .site = site};
        intervals_insert(&claims[owner], &claim->place, release->start,
                         saturating_add(release->start, release->size_bytes));
        claim_count++;
        make_due_if_free(owner, claim);
    }
    pins_unlock();
    if (witness.user && !guard.may_miss_order)
        report_release(&witness);
    return release->finish;
}

static bool would_claim(const struct host_release *release)
{
    return is_pinned(PIN_OF_PROGRAM, release);
}

static bool claim_and_report(const struct host_release *release)
{
    /* Even a buffer's pin that does not hold the release up must learn of it. */
    if (!is_pinned(PIN_OF_PROGRAM, &(struct host_release){.start = release->start,
                                                          .size_bytes = release->size_bytes}))
        return false;
    bool is_claimed = claim_from(PIN_OF_PROGRAM, release);
    drafts_publish();
    return is_claimed;
}

const struct host_claimant pins_claimant = {would_claim, claim_and_report};

/* A command that pins the block also keeps its context alive only until the host has waited for
 * it, which is when this runs. */
static void finish_free(const struct host_release *release)
{
    struct guarded_svm *copy = release->context;
    copy->driver->clSVMFree(copy->context, (void *)release->start);
    free(copy);
}

bool pins_pass_svm_free(struct call *call, void *pointer)
{
    svm_check_frees(call, 1, &pointer, NULL);
    struct guarded_svm *block = call->is_refused ? NULL : svm_find((uintptr_t)pointer);
    if (!block)
        return true;
    svm_note_frees(1, &pointer, NULL);
    struct host_release release = {block->start, block->size_bytes, "freed", .finish = finish_free,
                                   .context = alloc_copy(block, sizeof *block)};
    if (release.context && is_pinned(PIN_OF_SVM, &release) && claim_from(PIN_OF_SVM, &release))
        return false;
    free(release.context);
    return true;
}

bool pins_find_claimed(uintptr_t address, const struct callsite **site)
{
    if (!claim_count)
        return false;
    pins_lock();
    struct interval *node = intervals_find(&claims[PIN_OF_PROGRAM], address, address + 1, NULL);
    *site = node ? INTERVAL_ITEM(node, struct claim, place)->site : NULL;
    pins_unlock();
    return node;
}

void pins_finish_releases(void)
{
    if (!due_claims)
        return;
    pins_lock();
    struct claim *due = atomic_exchange(&due_claims, NULL);
    pins_unlock();
    for (struct claim *claim; (claim = due);) {
        due = claim->next_due;
        claim->release.finish(&claim->release);
        free(claim);
    }
}

static void report_return(const struct pin *pin)
{
    struct draft *draft =
        draft_open(KIND_HOST_USE_AFTER_FREE, SEVERITY_ERROR, pin->site,
                   "a function has returned while %s may still %s its local variable", pin->user,
                   pin->use == PIN_SOURCE ? "read" : "write");
    draft_label(draft, "enqueued");
    draft_add(draft, "the command uses %zu bytes of the stack", box_extent(pin->box));
    draft_hint(draft, "make the transfer blocking, or give it memory that outlives the function");
    draft_relate(draft, callsite_current(), "noticed");
}

/* The lowest pin that starts at or after `from`, on memory that has not been released; or NULL. */
static struct pin *find_unreleased(uintptr_t from)
{
    struct pin *lowest = NULL;
    for (size_t use = 0; use < PIN_USE_COUNT; use++)
        INTERVALS_FOR_EACH(node, &pins[PIN_OF_PROGRAM][use], from, UINTPTR_MAX) {
            struct pin *pin = INTERVAL_ITEM(node, struct pin, place);
            if (node->start < from || pin->release_verb)
                continue;
            lowest = lowest && lowest->place.start <= node->start ? lowest : pin;
            break;
        }
    return lowest;
}

/* Moves `lowest_stack_pin` up to a pin that still exists. If that lies below `dead_end`, it is
 * marked as released, and a copy of it is returned in place of an empty one. */
static struct pin take_dead_pin(uintptr_t dead_end)
{
    struct pin taken = {0};
    pins_lock();
    struct pin *pin = find_unreleased(lowest_stack_pin);
    lowest_stack_pin = pin ? pin->place.start : UINTPTR_MAX;
    if (pin && lowest_stack_pin < dead_end) {
        mark_released(pin, "gone out of scope", NULL);
        taken = *pin;
    }
    pins_unlock();
    return taken;
}

void pins_check_stack(uintptr_t stack_pointer)
{
    if (stack_pointer <= lowest_stack_pin || !guard.settings->is_under_run ||
        !region_is_on_own_stack(stack_pointer))
        return;
    take_dead_pin(0);
    if (stack_pointer <= lowest_stack_pin || !unwind_is_on_thread_stack())
        return;
    for (struct pin pin; (pin = take_dead_pin(stack_pointer)).user;)
        if (is_of_own_command(&pin) && !guard.may_miss_order)
            report_return(&pin);
}
