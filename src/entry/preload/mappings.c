/* mmap() and its kin. A mapping is listed only if it was placed by the kernel for plain use:
 * allocators and collectors that choose addresses, or reserve space, join mappings together. */
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/loaded.h"
#include "entry/preload/blocks.h"
#include "entry/preload/preload.h"

enum { MOST_MAPPINGS = 4096, MOST_PROTECTED = 64, PAGE_BYTES = 4096, PATIENCE_S = 2 };

struct span {
    uintptr_t start, end;
    void *caller;
};

static struct span mappings[MOST_MAPPINGS]; /* in order */
static size_t mapping_count;
static atomic_flag lock;
static _Thread_local bool is_locked_here;
static atomic_bool has_lost_track;

static struct {
    _Atomic uintptr_t start, end;
} protected_spans[MOST_PROTECTED];
static atomic_size_t protected_count;

/* A signal handler may map memory while its own thread has the list half changed, and so may a
 * collector that has stopped the holder. */
static bool lock_mappings(void)
{
    if (is_locked_here)
        has_lost_track = true;
    if (has_lost_track || !heap.is_glibc)
        return false;
    is_locked_here = true;
    for (time_t end = 0; atomic_flag_test_and_set(&lock); sched_yield()) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        end = end ? end : now.tv_sec + PATIENCE_S;
        if (now.tv_sec >= end) {
            has_lost_track = true;
            is_locked_here = false;
            return false;
        }
    }
    return true;
}

static void unlock_mappings(void)
{
    atomic_flag_clear(&lock);
    is_locked_here = false;
}

static void check_lock_in_child(void)
{
    if (atomic_flag_test_and_set(&lock))
        has_lost_track = true;
    atomic_flag_clear(&lock);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, check_lock_in_child);
}

static size_t first_ending_after(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = mapping_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (mappings[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Forgets the mappings that touch the span, and with `is_object` lists it in their place. */
static void replace(struct span span, bool is_object)
{
    if (!lock_mappings())
        return;
    size_t first = first_ending_after(span.start), rest = first;
    while (rest < mapping_count && mappings[rest].start < span.end)
        rest++;
    size_t added = is_object && mapping_count < MOST_MAPPINGS;
    memmove(mappings + first + added, mappings + rest, (mapping_count - rest) * sizeof *mappings);
    mapping_count += first + added - rest;
    if (added)
        mappings[first] = span;
    unlock_mappings();
}

static struct span span_of(const void *start, size_t size_bytes, void *caller)
{
    return (struct span){(uintptr_t)start, (uintptr_t)start + ROUND_UP(size_bytes, PAGE_BYTES),
                         caller};
}

bool mappings_find(uintptr_t address, struct host_block *mapping)
{
    if (!lock_mappings())
        return false;
    const struct span *span = &mappings[first_ending_after(address)];
    bool is_found = span < mappings + mapping_count && span->start <= address;
    if (is_found)
        *mapping = (struct host_block){span->start, span->end - span->start,
                                       .allocated_from = span->caller};
    unlock_mappings();
    return is_found;
}

bool mappings_are_lost(void)
{
    return has_lost_track;
}

static void *note_mapping(void *start, const void *hint, size_t size_bytes, int flags, void *caller)
{
    if (start == MAP_FAILED)
        return start;
    struct span span = span_of(start, size_bytes, caller);
    /* One that was placed against another extends it. */
    span.start -= hint != NULL;
    span.end += hint != NULL;
    replace(span, !hint && !(flags & (MAP_NORESERVE | MAP_HUGETLB | MAP_GROWSDOWN)));
    return start;
}

/* The program may ask for addresses that it has unmapped. A mapping that replaces them leaves no
 * gap for a pending transfer to crash in. */
static void make_way(const void *start, size_t size_bytes, bool is_replacing)
{
    struct span span = span_of(start, size_bytes, NULL);
    if (start)
        deferred_remove(span.start & -(uintptr_t)PAGE_BYTES, ROUND_UP(span.end, PAGE_BYTES),
                        !is_replacing);
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    make_way(addr, len, (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == MAP_FIXED);
    return note_mapping(NEXT(mmap)(addr, len, prot, flags, fd, offset), addr, len, flags,
                        __builtin_return_address(0));
}

EXPORTED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

EXPORTED void *shmat(int shmid, const void *shmaddr, int shmflg)
{
    struct shmid_ds segment;
    if (shmaddr && !shmctl(shmid, IPC_STAT, &segment))
        make_way(shmaddr, segment.shm_segsz, shmflg & SHM_REMAP);
    return NEXT(shmat)(shmid, shmaddr, shmflg);
}

static void finish_unmapping(const struct host_release *release)
{
    deferred_remove(release->start, release->start + release->size_bytes, true);
}

static struct host_release unmapping_of(struct span span)
{
    return (struct host_release){span.start, span.end - span.start, "unmapped",
                                 .is_unmapping = true};
}

/* Whether the pages are to stay for now. A range with a hole in it cannot, because the kernel may
 * give the hole to anyone. */
static bool offer_unmapping(struct span span)
{
    ERRNO_KEEP_IN_SCOPE();
    struct host_release release = unmapping_of(span);
    deferred_remove(span.start, span.end, false);
    if (preload_is_wanted(&release) &&
        !syscall(SYS_msync, span.start, release.size_bytes, MS_ASYNC) &&
        deferred_add(span.start, span.end))
        release.finish = finish_unmapping;
    bool is_claimed = preload_offer(&release);
    if (release.finish && !is_claimed)
        deferred_remove(span.start, span.end, false);
    return is_claimed;
}

EXPORTED int munmap(void *addr, size_t len)
{
    struct span span = span_of(addr, len, NULL);
    if (span.start % PAGE_BYTES || span.end <= span.start)
        return NEXT(munmap)(addr, len);
    replace(span, false);
    return offer_unmapping(span) ? 0 : NEXT(munmap)(addr, len);
}

/* The pages have gone, but fresh ones in their place let a pending transfer end harmlessly. */
static void offer_vacated(struct span span)
{
    ERRNO_KEEP_IN_SCOPE();
    struct host_release release = unmapping_of(span);
    void *start = (void *)span.start;
    if (!preload_is_wanted(&release) ||
        NEXT(mmap)(start, release.size_bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
                   0) != start)
        preload_offer(&release);
    else if (!offer_unmapping(span))
        NEXT(munmap)(start, release.size_bytes);
}

static bool is_in_use(struct span span)
{
    return span.start < span.end && preload_is_wanted(&(struct host_release){
                                        .start = span.start, .size_bytes = span.end - span.start});
}

EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(args, void *) : NULL;
    va_end(args);
    struct host_block known;
    struct span old = span_of(addr, old_len, NULL);
    bool was_object = mappings_find(old.start, &known) && known.start == old.start &&
                      known.size_bytes == old.end - old.start;
    replace(old, false);
    if (flags & MREMAP_FIXED)
        make_way(target, new_len, true);
    else if (!(flags & MREMAP_MAYMOVE) && new_len > old_len)
        make_way(addr, new_len, false);
    /* Asked first, since another thread may map the vacated pages and use them at once. */
    struct span tail = {span_of(addr, new_len, NULL).end, old.end, NULL};
    bool was_in_use = is_in_use(old), was_tail_in_use = was_in_use && is_in_use(tail);
    char *moved = NEXT(mremap)(addr, old_len, new_len, flags, target);
    if (moved == MAP_FAILED)
        return moved;
    struct span new = span_of(moved, new_len, __builtin_return_address(0));
    replace(new, was_object && !target);
    if ((moved == addr ? was_tail_in_use : was_in_use) && !(flags & MREMAP_DONTUNMAP))
        offer_vacated(moved == addr ? tail : old);
    return moved;
}

/* Only for memory that the guard would otherwise take to be accessible without asking. */
EXPORTED int mprotect(void *addr, size_t len, int prot)
{
    struct host_block block;
    if ((prot & (PROT_READ | PROT_WRITE)) != (PROT_READ | PROT_WRITE) &&
        (loaded_file_at(addr) || blocks_find((uintptr_t)addr + len - 1, false, &block))) {
        size_t slot = protected_count++;
        if (slot < MOST_PROTECTED) {
            protected_spans[slot].start = (uintptr_t)addr;
            protected_spans[slot].end = span_of(addr, len, NULL).end;
        }
    }
    return NEXT(mprotect)(addr, len, prot);
}

bool mappings_may_be_protected(uintptr_t start, size_t size_bytes)
{
    size_t count = protected_count;
    for (size_t i = 0; i < MIN(count, MOST_PROTECTED); i++)
        if (protected_spans[i].start < start + size_bytes && start < protected_spans[i].end)
            return true;
    return count > MOST_PROTECTED;
}
