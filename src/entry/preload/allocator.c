/* The malloc family: each passes the call on to the allocator that the program would have had, and
 * tags the block. To pay for the tags, each thread keeps a few small blocks of glibc's at hand. */
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "entry/preload/blocks.h"
#include "entry/preload/preload.h"

#define CALLER __builtin_return_address(0)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum {
    CLASS_COUNT = (TAG_SIZE >> GRAIN_BITS) + 2,
    FEW_KEPT_FROM_CLASS = 65,
    MOST_KEPT = 15,
    FEW_KEPT = 4,
    QUARANTINE_BLOCKS = 2048,
    LARGEST_QUARANTINED_BYTES = 32768,
};

/* Apart from the blocks, so that a write after free cannot mislead it. */
struct shelf {
    size_t count;
    void *blocks[MOST_KEPT];
};

static _Thread_local struct shelf *shelves;
static _Thread_local bool has_had_shelves;
static pthread_key_t shelves_key;
static void *(*next_malloc)(size_t);
static void (*next_free)(void *);
static uintptr_t linker_start, linker_bytes;

static void give_back(void *block)
{
    blocks_mark_freed((uintptr_t)block, blocks_tag_at((uintptr_t)block), false);
    next_free(block);
}

static void empty_shelf(struct shelf *shelf)
{
    while (shelf->count)
        give_back(shelf->blocks[--shelf->count]);
}

static void close_shelves(void *all)
{
    shelves = NULL;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        empty_shelf((struct shelf *)all + i);
    next_free(all);
}

/* The first allocation comes before there is a second thread, and dlsym() makes none. */
static __attribute__((noinline)) void find_allocator(void)
{
    next_free = NEXT(free);
    next_malloc = NEXT(malloc);
    struct dl_find_object allocator, c_library, linker;
    heap.is_glibc = !_dl_find_object((void *)next_malloc, &allocator) &&
                    !_dl_find_object((void *)gnu_get_libc_version(), &c_library) &&
                    allocator.dlfo_link_map == c_library.dlfo_link_map &&
                    !pthread_key_create(&shelves_key, close_shelves);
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

static void open_shelves(void)
{
    has_had_shelves = true;
    struct shelf *all = heap.is_glibc ? NEXT(calloc)(CLASS_COUNT, sizeof *all) : NULL;
    if (all && pthread_setspecific(shelves_key, all))
        next_free(all);
    else
        shelves = all;
}

/* As glibc has them: a chunk of class n has 16 * (n + 1) bytes, 8 of them its header. */
static size_t class_of(size_t size_bytes)
{
    return (MAX(size_bytes, 9) + 7) >> GRAIN_BITS;
}

static __attribute__((noinline)) void *allocate_anew(size_t size_bytes, void *caller)
{
    prepare();
    if (is_dynamic_linker(caller))
        return next_malloc(size_bytes);
    if (!has_had_shelves)
        open_shelves();
    return blocks_add(next_malloc(size_bytes), size_bytes, caller);
}

static inline void *allocate(size_t size_bytes, void *caller)
{
    if (!LIKELY(size_bytes <= TAG_SIZE && shelves))
        return allocate_anew(size_bytes, caller);
    struct shelf *shelf = &shelves[class_of(size_bytes)];
    if (!LIKELY(shelf->count))
        return blocks_add(next_malloc(size_bytes), size_bytes, caller);
    uintptr_t start = (uintptr_t)shelf->blocks[--shelf->count];
    POKE(PEEK(&heap.leaves[start >> LEAF_BITS]) + ((start & ((1 << LEAF_BITS) - 1)) >> GRAIN_BITS),
         (uint32_t)size_bytes | TAG_LIVE | blocks_site_bits(caller));
    return (void *)start;
}

static void finish_release(const struct host_release *release)
{
    give_back((void *)release->start);
}

static void quarantine(void *block, block_tag *tag)
{
    static void *_Atomic held[QUARANTINE_BLOCKS];
    static atomic_size_t held_count;
    blocks_mark_freed((uintptr_t)block, tag, true);
    void *oldest = atomic_exchange(&held[held_count++ % QUARANTINE_BLOCKS], block);
    if (oldest)
        give_back(oldest);
}

static __attribute__((noinline)) void release_slowly(void *block, const char *verb)
{
    prepare();
    uintptr_t start = (uintptr_t)block;
    block_tag *tag = blocks_tag_at(start);
    uint32_t bits = tag ? PEEK(tag) : 0;
    if (!(bits & TAG_LIVE)) {
        /* A double free: let the allocator see the first, so that it can object to the second. */
        if (bits & TAG_KEPT && shelves && !(bits & TAG_LARGE))
            empty_shelf(&shelves[class_of(bits & TAG_SIZE)]);
        next_free(block);
        return;
    }
    size_t size_bytes = blocks_size_of(start, bits);
    int callers_errno = errno;
    if (bits & TAG_WATCHED &&
        preload_offer(&(struct host_release){start, size_bytes, verb, true, finish_release, NULL}))
        errno = callers_errno;
    else if (bits & TAG_QUARANTINE && size_bytes <= LARGEST_QUARANTINED_BYTES)
        quarantine(block, tag);
    else
        give_back(block);
}

EXPORTED void *malloc(size_t size)
{
    return allocate(size, CALLER);
}

EXPORTED void free(void *ptr)
{
    block_tag *tag = blocks_tag_at((uintptr_t)ptr);
    uint32_t bits = LIKELY(tag) ? PEEK(tag) : 0;
    if (!LIKELY((bits & TAG_FLAGS) == TAG_LIVE && shelves)) {
        if (ptr)
            release_slowly(ptr, "freed");
        return;
    }
    size_t class = class_of(bits & TAG_SIZE);
    struct shelf *shelf = &shelves[class];
    /* The header must agree, in case the tag is stale or the heap is damaged. */
    if (LIKELY(shelf->count < (class < FEW_KEPT_FROM_CLASS ? MOST_KEPT : FEW_KEPT) &&
               ((size_t *)ptr)[-1] >> GRAIN_BITS == class + 1)) {
        POKE(tag, bits ^ (TAG_LIVE | TAG_FREED | TAG_KEPT));
        shelf->blocks[shelf->count++] = ptr;
    } else {
        give_back(ptr);
    }
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    if (nmemb <= TAG_SIZE && size <= TAG_SIZE && nmemb * size <= TAG_SIZE && shelves) {
        void *block = allocate(nmemb * size, CALLER);
        return block ? memset(block, 0, nmemb * size) : NULL;
    }
    prepare();
    if (is_dynamic_linker(CALLER))
        return NEXT(calloc)(nmemb, size);
    return blocks_add(NEXT(calloc)(nmemb, size), nmemb * size, CALLER);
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
    uint32_t bits = tag ? PEEK(tag) : 0;
    size_t old_bytes = bits & TAG_LIVE ? blocks_size_of(start, bits) : 0;
    if (bits & TAG_WATCHED) {
        void *moved = size_bytes ? allocate(size_bytes, caller) : NULL;
        if (moved)
            memcpy(moved, block, MIN(old_bytes, size_bytes));
        if (moved || !size_bytes)
            release_slowly(block, "reallocated");
        return moved;
    }
    /* Beforehand, because afterwards the address may be another thread's. */
    if (bits & TAG_LIVE)
        blocks_mark_freed(start, tag, false);
    void *resized = NEXT(realloc)(block, size_bytes);
    if (!resized && size_bytes && bits & TAG_LIVE)
        blocks_add((void *)start, old_bytes, caller);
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

/* A program that asks may use all that it is told of, so it is told of no slack. */
EXPORTED size_t malloc_usable_size(void *ptr)
{
    const block_tag *tag = blocks_tag_at((uintptr_t)ptr);
    uint32_t bits = tag ? PEEK(tag) : 0;
    size_t usable_bytes = NEXT(malloc_usable_size)(ptr);
    return bits & TAG_LIVE ? MIN(usable_bytes, blocks_size_of((uintptr_t)ptr, bits)) : usable_bytes;
}

/* It must end in a jump: the dynamic linker searches the paths of whoever called it. */
EXPORTED void *dlopen(const char *file, int mode)
{
    if (mode & RTLD_DEEPBIND)
        heap.is_partly_unseen = true;
    return NEXT(dlopen)(file, mode);
}

static void add_flag(uintptr_t start, uint32_t flag)
{
    block_tag *tag = blocks_tag_at(start);
    uint32_t bits = tag ? PEEK(tag) : 0;
    while (bits & TAG_LIVE && !(bits & flag))
        if (atomic_compare_exchange_weak(tag, &bits, bits | flag))
            break;
}

void allocator_watch_block(uintptr_t start)
{
    add_flag(start, TAG_WATCHED);
}

void allocator_quarantine_block(uintptr_t start)
{
    struct host_block block;
    if (blocks_find(start, false, &block))
        add_flag(block.start, TAG_QUARANTINE);
}
