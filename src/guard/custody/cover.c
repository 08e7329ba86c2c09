/* System calls are made directly, so that the hooks on mmap() keep the program's own picture. */
#include "guard/custody/cover.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/macros.h"
#include "guard/probe.h"

/* Bits of an entry of /proc/self/pagemap. */
enum { PAGE_IS_SHARED = 61, PAGE_IS_SWAPPED = 62, PAGE_IS_PRESENT = 63 };

/* Each that is abandoned may split a mapping for good, and a process has only so many. */
enum { MOST_ABANDONED = 1024 };

static unsigned abandoned_count;

struct census {
    bool is_known;
    size_t used, private; /* counts of pages */
};

static struct census take_census(uintptr_t start, size_t size_bytes)
{
    struct census census = {0};
    OWNED_FD int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uint64_t entries[128];
    for (size_t page = start / PAGE_BYTES, left = size_bytes / PAGE_BYTES; left;) {
        size_t count = MIN(left, COUNT(entries));
        if (pread(fd, entries, count * sizeof *entries, (off_t)(page * sizeof *entries)) !=
            (ssize_t)(count * sizeof *entries))
            return census;
        for (size_t i = 0; i < count; i++) {
            bool is_used = (entries[i] >> PAGE_IS_PRESENT | entries[i] >> PAGE_IS_SWAPPED) & 1;
            census.used += is_used;
            census.private += is_used && !(entries[i] >> PAGE_IS_SHARED & 1);
        }
        page += count;
        left -= count;
    }
    census.is_known = true;
    return census;
}

/* MS_INVALIDATE does nothing but fail for locked pages, and for those that are not mapped. */
static bool is_locked_or_gone(uintptr_t start, size_t size_bytes)
{
    return syscall(SYS_msync, start, size_bytes, MS_ASYNC | MS_INVALIDATE);
}

static void *move_pages(void *from, size_t size_bytes, int flags, void *to)
{
    return (void *)syscall(SYS_mremap, from, size_bytes, size_bytes, MREMAP_MAYMOVE | flags, to);
}

static void unmap_pages(void *start, size_t size_bytes)
{
    syscall(SYS_munmap, start, size_bytes);
}

/* MAP_FAILED also if its pages are filled in at once, as they are after mlockall(). */
static void *map_copy(const void *bytes, size_t size_bytes)
{
    OWNED_FD int fd = fd_from_bytes("belay-cover", bytes, size_bytes);
    void *copy =
        (void *)syscall(SYS_mmap, NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (copy == MAP_FAILED || !take_census((uintptr_t)copy, size_bytes).used)
        return copy;
    unmap_pages(copy, size_bytes);
    return MAP_FAILED;
}

enum cover_result cover_lay(struct cover *cover, uintptr_t start, size_t size_bytes)
{
    CANCEL_DEFER_IN_SCOPE();
    void *place = (void *)start;
    if (abandoned_count >= MOST_ABANDONED)
        return COVER_REFUSED;
    /* Moving would unlock them. */
    if (is_locked_or_gone(start, size_bytes) || madvise(place, size_bytes, MADV_POPULATE_WRITE))
        return COVER_UNSUITED;
    struct census census = take_census(start, size_bytes);
    if (census.private < size_bytes / PAGE_BYTES)
        return census.is_known ? COVER_UNSUITED : COVER_REFUSED;
    void *copy = map_copy(place, size_bytes);
    if (copy == MAP_FAILED)
        return COVER_REFUSED;
    probe_hide(start, size_bytes, true);
    /* The range must stay mapped throughout, or another thread could be given it. */
    void *originals = move_pages(place, size_bytes, MREMAP_DONTUNMAP, NULL);
    if (originals != MAP_FAILED && move_pages(copy, size_bytes, MREMAP_FIXED, place) == place) {
        *cover = (struct cover){start, size_bytes, originals};
        return COVER_LAID;
    }
    bool is_several_mappings = errno == EFAULT;
    if (originals != MAP_FAILED && move_pages(originals, size_bytes, MREMAP_FIXED, place) != place)
        memcpy(place, copy, size_bytes);
    unmap_pages(copy, size_bytes);
    probe_hide(start, size_bytes, false);
    return is_several_mappings ? COVER_UNSUITED : COVER_REFUSED;
}

struct cover_use cover_find_use(const struct cover *cover)
{
    CANCEL_DEFER_IN_SCOPE();
    struct census census = take_census(cover->start, cover->size_bytes);
    /* Locking fills the pages in as a write does. */
    if (census.used && is_locked_or_gone(cover->start, cover->size_bytes))
        census = (struct census){0};
    return (struct cover_use){.is_touched = census.used,
                              .is_written = census.private || !census.is_known};
}

/* False if the program has unmapped or locked the pages, or changed the protection of some. */
static bool is_intact(const struct cover *cover)
{
    char path[64];
    struct stat about;
    snprintf(path, sizeof path, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, cover->start,
             cover->start + cover->size_bytes);
    return !lstat(path, &about) && !is_locked_or_gone(cover->start, cover->size_bytes) &&
           probe_accessible_bytes(cover->start, 1, true);
}

__attribute__((no_sanitize("address", "thread"))) void cover_lift(const struct cover *cover,
                                                                  bool is_written)
{
    void *place = (void *)cover->start;
    bool is_ours = is_intact(cover);
    /* Not memcpy(), which a sanitizer in the program would check against its own red zones. */
    for (size_t i = 0; is_ours && is_written && i < cover->size_bytes / sizeof(uint64_t); i++)
        ((volatile uint64_t *)cover->originals)[i] = ((const uint64_t *)place)[i];
    if (!is_ours || move_pages(cover->originals, cover->size_bytes, MREMAP_FIXED, place) != place)
        cover_abandon(cover);
    else
        probe_hide(cover->start, cover->size_bytes, false);
}

void cover_abandon(const struct cover *cover)
{
    abandoned_count++;
    probe_hide(cover->start, cover->size_bytes, false);
    unmap_pages(cover->originals, cover->size_bytes);
}
