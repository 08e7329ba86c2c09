/* The malloc family: each passes the call on to the allocator that the program would have had, and
 * tags the block. */
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/loaded.h"
#include "entry/preload/blocks.h"
#include "entry/preload/glibc.h"
#include "entry/preload/preload.h"

#define CALLER __builtin_return_address(0)

enum { QUARANTINE_BLOCKS = 2048, LARGEST_QUARANTINED_BYTES = 32768, DOOMED_SLOTS = 4093 };

static void *(*next_malloc)(size_t);
static void (*next_free)(void *);
static uintptr_t linker_start, linker_bytes;
/* Blocks that go into quarantine when they are freed, by a hash; and those that are in it. */
static void *_Atomic doomed[DOOMED_SLOTS], *_Atomic quarantined[QUARANTINE_BLOCKS];

/* The first allocation comes before there is a second thread, and dlsym() makes none. */
static __attribute__((noinline)) void find_allocator(void)
{
    next_free = NEXT(free);
    next_malloc = NEXT(malloc);
    heap.is_glibc = loaded_file_at((void *)next_malloc) == loaded_file_at(gnu_get_libc_version());
    struct dl_find_object linker;
    if (!heap.is_glibc && !_dl_find_object((void *)getauxval(AT_BASE), &linker)) {
        linker_start = (uintptr_t)linker.dlfo_map_start;
        linker_bytes = (uintptr_t)linker.dlfo_map_end - linker_start;
    }
}

/* LeakSanitizer excuses the dynamic linker's blocks by their caller, so those calls must reach it
 * by a jump. */
static bool is_dynamic_linker(void *caller)
{
    return (uintptr_t)caller - linker_start < linker_bytes;
}

static void prepare(void)
{
    if (!LIKELY(next_malloc))
        find_allocator();
}

static __attribute__((noinline)) void *allocate_slowly(size_t size_bytes, void *caller)
{
    prepare();
    if (is_dynamic_linker(caller))
        return next_malloc(size_bytes);
    return blocks_add(next_malloc(size_bytes), size_bytes, caller);
}

static inline __attribute__((always_inline)) void *allocate(size_t size_bytes, void *caller)
{
    if (!LIKELY(size_bytes <= TAG_VALUE && heap.is_glibc))
        return allocate_slowly(size_bytes, caller);
    void *block = next_malloc(size_bytes);
    block_tag *tag = blocks_tag_at((uintptr_t)block);
    if (!LIKELY(block && tag))
        return blocks_add(block, size_bytes, caller);
    blocks_tag_small(tag, (uintptr_t)block, size_bytes, caller);
    return block;
}

static void finish_release(const struct host_release *release)
{
    blocks_mark_freed(release->start, blocks_tag_at(release->start));
    next_free((void *)release->start);
}

static struct host_release release_of(uintptr_t start, uint16_t bits, const char *verb)
{
    return (struct host_release){start, blocks_size_of(start, bits), verb,
                                 .finish = finish_release};
}

/* Returns the block that has to leave quarantine for this one, or NULL. */
static void *quarantine(void *block)
{
    static atomic_size_t count;
    return atomic_exchange(&quarantined[count++ % QUARANTINE_BLOCKS], block);
}

static __attribute__((noinline)) void release_slowly(void *block, const char *verb)
{
    prepare();
    uintptr_t start = (uintptr_t)block;
    block_tag *tag = blocks_tag_at(start);
    uint16_t bits = blocks_read_tag(tag, start);
    bool is_doomed = false;
    if ((bits & TAG_STATE) == TAG_WATCHED) {
        struct host_release release = release_of(start, bits, verb);
        ERRNO_KEEP_IN_SCOPE();
        if (preload_offer(&release))
            return;
        is_doomed =
            atomic_compare_exchange_strong(&doomed[start % DOOMED_SLOTS], &(void *){block}, NULL);
    }
    if (bits & TAG_LIVE)
        blocks_mark_freed(start, tag);
    next_free(is_doomed ? quarantine(block) : block);
}

EXPORTED void *malloc(size_t size)
{
    return allocate(size, CALLER);
}

EXPORTED void free(void *ptr)
{
    block_tag *tag = blocks_tag_at((uintptr_t)ptr);
    uint16_t bits = LIKELY(tag) ? PEEK(tag) : 0;
    if (LIKELY((bits & ~(TAG_LONG | TAG_VALUE)) == (blocks_odd_bit((uintptr_t)ptr) | TAG_LIVE) &&
               !blocks_is_listed(bits))) {
        POKE(tag, bits ^ (TAG_LIVE | TAG_FREED));
        next_free(ptr);
    } else if (ptr) {
        release_slowly(ptr, "freed");
    }
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    prepare();
    if (is_dynamic_linker(CALLER))
        return NEXT(calloc)(nmemb, size);
    return blocks_add(NEXT(calloc)(nmemb, size), nmemb * size, CALLER);
}

/* An allocator that lacks malloc_usable_size() leaves the C library's in place. */
static bool can_tell_sizes(void)
{
    return loaded_file_at((void *)NEXT(malloc_usable_size)) == loaded_file_at((void *)next_malloc);
}

/* Leaves the old block for a command or a buffer that still needs it. */
static void *resize_by_copying(void *block, size_t old_bytes, size_t size_bytes, void *caller)
{
    void *moved = size_bytes ? allocate(size_bytes, caller) : NULL;
    /* It may have grown unseen. */
    if (moved)
        memcpy(moved, block,
               MIN(can_tell_sizes() ? NEXT(malloc_usable_size)(block) : old_bytes, size_bytes));
    if (moved || !size_bytes)
        release_slowly(block, "reallocated");
    return moved;
}

static void *resize(void *block, size_t size_bytes, void *caller)
{
    if (!block)
        return allocate(size_bytes, caller);
    prepare();
    if (is_dynamic_linker(caller))
        return NEXT(realloc)(block, size_bytes);
    uintptr_t start = (uintptr_t)block;
    block_tag *tag = blocks_tag_at(start);
    uint16_t bits = blocks_read_tag(tag, start);
    if (!(bits & TAG_LIVE))
        return blocks_add(NEXT(realloc)(block, size_bytes), size_bytes, caller);
    struct host_release old = release_of(start, bits, "reallocated");
    if ((bits & TAG_STATE) == TAG_WATCHED && preload_is_wanted(&old))
        return resize_by_copying(block, old.size_bytes, size_bytes, caller);
    /* Beforehand, because afterwards the address may be another thread's. */
    blocks_mark_freed(start, tag);
    void *resized = NEXT(realloc)(block, size_bytes);
    if (!resized && size_bytes)
        blocks_add((void *)start, old.size_bytes, caller);
    return blocks_add(resized, size_bytes, caller);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    return resize(ptr, size, CALLER);
}

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    size_t size_bytes;
    if (!__builtin_mul_overflow(nmemb, size, &size_bytes))
        return resize(ptr, size_bytes, CALLER);
    errno = ENOMEM;
    return NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    prepare();
    int error = NEXT(posix_memalign)(memptr, alignment, size);
    if (!error)
        blocks_add(*memptr, size, CALLER);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    prepare();
    return blocks_add(NEXT(aligned_alloc)(alignment, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    prepare();
    return blocks_add(NEXT(memalign)(alignment, size), size, CALLER);
}

EXPORTED void *valloc(size_t size)
{
    prepare();
    return blocks_add(NEXT(valloc)(size), size, CALLER);
}

EXPORTED void *pvalloc(size_t size)
{
    prepare();
    return blocks_add(NEXT(pvalloc)(size), ROUND_UP(size, (size_t)getpagesize()), CALLER);
}

/* A program that asks may use all that it is told of. */
EXPORTED size_t malloc_usable_size(void *ptr)
{
    size_t usable_bytes = NEXT(malloc_usable_size)(ptr);
    block_tag *tag = blocks_tag_at((uintptr_t)ptr);
    if (blocks_read_tag(tag, (uintptr_t)ptr) & TAG_LIVE)
        blocks_widen((uintptr_t)ptr, tag, usable_bytes);
    return usable_bytes;
}

EXPORTED void *__libc_realloc(void *ptr, size_t size)
{
    heap.is_partly_unseen = true;
    return NEXT(__libc_realloc)(ptr, size);
}

EXPORTED void __libc_free(void *ptr)
{
    heap.is_partly_unseen = true;
    NEXT(__libc_free)(ptr);
}

/* Belay opens every loaded file, in search of the program's loader. */
static bool is_belay(void *caller)
{
    const struct link_map *file = loaded_file_at(caller);
    return file && !strcmp(basename(file->l_name), "libbelay.so");
}

/* Foreign-function interfaces open the C library by name, and look its functions up there. */
static void note_opening(const char *file, int mode, void *caller)
{
    bool is_c_library = file && !strncmp(basename(file), "libc.so", strlen("libc.so"));
    if (mode & RTLD_DEEPBIND || (is_c_library && !is_belay(caller)))
        heap.is_partly_unseen = true;
}

/* These must end in a jump: the dynamic linker searches the paths of whoever called it. */
EXPORTED void *dlopen(const char *file, int mode)
{
    note_opening(file, mode, CALLER);
    return NEXT(dlopen)(file, mode);
}

EXPORTED void *dlmopen(Lmid_t nsid, const char *file, int mode)
{
    note_opening(file, mode, CALLER);
    return NEXT(dlmopen)(nsid, file, mode);
}

void allocator_watch_block(uintptr_t start)
{
    block_tag *tag = blocks_tag_at(start);
    uint16_t bits = blocks_read_tag(tag, start);
    if ((bits & TAG_STATE) == TAG_LIVE)
        atomic_compare_exchange_strong(tag, &bits, bits | TAG_WATCHED);
}

void allocator_quarantine_block(uintptr_t start)
{
    struct host_block block;
    if (!blocks_find(start, false, &block) || block.is_freed ||
        block.size_bytes > LARGEST_QUARANTINED_BYTES)
        return;
    doomed[block.start % DOOMED_SLOTS] = (void *)block.start;
    allocator_watch_block(block.start);
}

/* The record may be of an earlier, larger block that started at the same address. */
static bool is_in_quarantine(const struct host_block *block)
{
    uint16_t bits = blocks_read_tag(blocks_tag_at(block->start), block->start);
    if (!bits || blocks_size_of(block->start, bits) != block->size_bytes)
        return false;
    for (size_t i = 0; i < QUARANTINE_BLOCKS; i++)
        if (PEEK(&quarantined[i]) == (void *)block->start)
            return true;
    return false;
}

bool allocator_confirm_freed(const struct host_block *block, uintptr_t address)
{
    if (is_in_quarantine(block))
        return true;
    if (!heap.is_glibc)
        return false;
    ERRNO_KEEP_IN_SCOPE();
    bool is_free = glibc_is_free(block, address);
    /* Or a program that has the memory again would pay for the question at every call. */
    if (!is_free)
        blocks_forget(block);
    return is_free;
}

/* Another allocator has ways in of its own, such as its operator new. It rounds a size up to a
 * class, and a larger difference means that the block is another by now. */
static enum block_proof ask_other_allocator(const struct host_block *block, size_t *usable_bytes)
{
    if (!can_tell_sizes()) {
        *usable_bytes = SIZE_MAX - block->start;
        return BLOCK_LIKELY;
    }
    *usable_bytes = NEXT(malloc_usable_size)((void *)block->start);
    size_t alignment = block->start & -block->start;
    return *usable_bytes >= block->size_bytes &&
                   *usable_bytes - block->size_bytes <= MAX(block->size_bytes / 2, alignment)
               ? BLOCK_LIKELY
               : BLOCK_STALE;
}

enum block_proof allocator_confirm_size(const struct host_block *block, size_t *usable_bytes)
{
    if (!heap.is_glibc)
        return ask_other_allocator(block, usable_bytes);
    ERRNO_KEEP_IN_SCOPE();
    bool is_confirmed = glibc_confirm_size(block, usable_bytes);
    return !is_confirmed ? BLOCK_STALE : heap.is_partly_unseen ? BLOCK_MAY_HAVE_GROWN : BLOCK_EXACT;
}
