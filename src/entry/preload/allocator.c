/* The malloc family: each passes the call on to the allocator that the program would have had, and
 * tags the block. To pay for the tags, each thread keeps freed blocks of glibc's at hand. */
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
    SMALL_CLASSES = (TAG_SIZE >> GRAIN_BITS) + 2,
    /* Larger blocks are rounded up to one of eight sizes in each doubling, while glibc would not
       give them a mapping each. */
    STEP_BITS = 3,
    LARGE_CLASSES = 5 << STEP_BITS,
    LARGEST_SHELVED_BYTES = 120 << 10,
    CLASS_COUNT = SMALL_CLASSES + LARGE_CLASSES,
    FIRST_CAPACITY = 4,
    MISSES_PER_EMPTYING = 32,
    MOST_SHELVED_BYTES = 32 << 20, /* by all threads together */
    QUARANTINE_BLOCKS = 2048,
    LARGEST_QUARANTINED_BYTES = 32768,
};

/* Freed blocks of one class, listed apart from themselves so that a write after free cannot mislead
 * it. It grows only while its thread keeps running out and overflowing in turn. */
struct shelf {
    void **blocks;
    uint16_t count, capacity;
    bool has_run_out;
};

static atomic_size_t shelved_bytes; /* if every shelf were full */
static _Thread_local struct shelf *shelves;
static _Thread_local bool has_had_shelves;
static pthread_key_t shelves_key;
static void *(*next_malloc)(size_t);
static void (*next_free)(void *);
static uintptr_t linker_start, linker_bytes;

/* As glibc has them: a chunk of class n has 16 * (n + 1) bytes, 8 of them its header. */
static size_t small_class_of(size_t size_bytes)
{
    return (MAX(size_bytes, 9) + 7) >> GRAIN_BITS;
}

static size_t class_of(size_t size_bytes)
{
    if (size_bytes <= TAG_SIZE)
        return small_class_of(size_bytes);
    size_t last = MAX(size_bytes - 1, TAG_SIZE + 1), top_bit = 63 - (size_t)__builtin_clzl(last);
    return SMALL_CLASSES + ((top_bit - SMALL_BITS - 1) << STEP_BITS) +
           (last >> (top_bit - STEP_BITS));
}

static size_t bytes_of_class(size_t class)
{
    if (class < SMALL_CLASSES)
        return (class << GRAIN_BITS) + 8;
    size_t steps = 1 << STEP_BITS, index = class - SMALL_CLASSES;
    return (steps + index % steps + 1) << (SMALL_BITS - STEP_BITS + index / steps);
}

/* Whether glibc's header agrees, for the tag may be stale or the heap damaged. */
static bool is_of_class(const void *block, size_t class)
{
    return (((const size_t *)block)[-1] ^ ROUND_UP(bytes_of_class(class) + 8, 16)) >> GRAIN_BITS ==
           0;
}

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
    for (size_t class = 0; class < CLASS_COUNT; class++) {
        struct shelf *shelf = (struct shelf *)all + class;
        empty_shelf(shelf);
        shelved_bytes -= shelf->capacity * bytes_of_class(class);
        next_free((void *)shelf->blocks);
    }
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

static void *allocate_large(size_t size_bytes)
{
    static _Thread_local unsigned miss_count;
    if (size_bytes <= LARGEST_SHELVED_BYTES) {
        size_t class = class_of(size_bytes);
        struct shelf *shelf = &shelves[class];
        if (shelf->count)
            return shelf->blocks[--shelf->count];
        shelf->has_run_out = true;
        size_bytes = bytes_of_class(class);
    }
    /* Shelved blocks keep their neighbours from joining into large ones, so each miss wears them
     * down. */
    if (++miss_count % MISSES_PER_EMPTYING == 0)
        empty_shelf(&shelves[miss_count / MISSES_PER_EMPTYING % CLASS_COUNT]);
    return next_malloc(size_bytes);
}

static __attribute__((noinline)) void *allocate_slowly(size_t size_bytes, void *caller)
{
    prepare();
    if (is_dynamic_linker(caller))
        return next_malloc(size_bytes);
    if (!has_had_shelves)
        open_shelves();
    void *block =
        shelves && size_bytes > TAG_SIZE ? allocate_large(size_bytes) : next_malloc(size_bytes);
    return blocks_add(block, size_bytes, caller);
}

static __attribute__((noinline)) void *restock(struct shelf *shelf, size_t size_bytes, void *caller)
{
    shelf->has_run_out = true;
    void *block = next_malloc(size_bytes);
    block_tag *tag = blocks_tag_at((uintptr_t)block);
    return LIKELY(block && tag) ? blocks_tag(block, tag, (uint32_t)size_bytes, caller)
                                : blocks_add(block, size_bytes, caller);
}

static inline void *allocate(size_t size_bytes, void *caller)
{
    if (!LIKELY(size_bytes <= TAG_SIZE && shelves))
        return allocate_slowly(size_bytes, caller);
    struct shelf *shelf = &shelves[small_class_of(size_bytes)];
    if (!LIKELY(shelf->count))
        return restock(shelf, size_bytes, caller);
    void *block = shelf->blocks[--shelf->count];
    return blocks_tag(
        block, blocks_tag_in(PEEK(&heap.leaves[(uintptr_t)block >> LEAF_BITS]), (uintptr_t)block),
        (uint32_t)size_bytes, caller);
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

static __attribute__((noinline)) void grow_and_give_back(struct shelf *shelf, size_t class,
                                                         void *block)
{
    shelf->has_run_out = false;
    size_t added = MAX(shelf->capacity, FIRST_CAPACITY), capacity = shelf->capacity + added;
    size_t added_bytes = added * bytes_of_class(class);
    int callers_errno = errno;
    void **blocks = capacity <= UINT16_MAX && shelved_bytes + added_bytes <= MOST_SHELVED_BYTES
                        ? (void **)NEXT(realloc)((void *)shelf->blocks, capacity * sizeof *blocks)
                        : NULL;
    errno = callers_errno;
    if (blocks) {
        shelved_bytes += added_bytes;
        shelf->blocks = blocks;
        shelf->capacity = (uint16_t)capacity;
    }
    give_back(block);
}

static void shelve(void *block, block_tag *tag, size_t class)
{
    struct shelf *shelf = &shelves[class];
    if (shelf->count < shelf->capacity) {
        blocks_mark_freed((uintptr_t)block, tag, true);
        shelf->blocks[shelf->count++] = block;
    } else if (shelf->has_run_out) {
        grow_and_give_back(shelf, class, block);
    } else {
        give_back(block);
    }
}

static __attribute__((noinline)) void release_slowly(void *block, const char *verb)
{
    prepare();
    uintptr_t start = (uintptr_t)block;
    block_tag *tag = blocks_tag_at(start);
    uint32_t bits = tag ? PEEK(tag) : 0;
    if (!(bits & TAG_LIVE)) {
        /* A double free: let the allocator see the first, so that it can object to the second. */
        for (size_t class = 0; bits & TAG_KEPT && shelves && class < CLASS_COUNT; class++)
            empty_shelf(&shelves[class]);
        next_free(block);
        return;
    }
    size_t size_bytes = blocks_size_of(start, bits);
    int callers_errno = errno;
    if (bits & TAG_WATCHED &&
        preload_offer(&(struct host_release){start, size_bytes, verb, false, finish_release, NULL}))
        errno = callers_errno;
    else if (bits & TAG_QUARANTINE && size_bytes <= LARGEST_QUARANTINED_BYTES)
        quarantine(block, tag);
    else if (shelves && size_bytes <= LARGEST_SHELVED_BYTES &&
             is_of_class(block, class_of(size_bytes)))
        shelve(block, tag, class_of(size_bytes));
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
    size_t class = small_class_of(bits & TAG_SIZE);
    struct shelf *shelf = &shelves[class];
    /* The same test as is_of_class(), and the same steps as shelve(), in the fewest instructions.
     */
    if (!LIKELY(((size_t *)ptr)[-1] >> GRAIN_BITS == class + 1)) {
        give_back(ptr);
    } else if (LIKELY(shelf->count < shelf->capacity)) {
        POKE(tag, bits ^ (TAG_LIVE | TAG_FREED | TAG_KEPT));
        shelf->blocks[shelf->count++] = ptr;
    } else if (shelf->has_run_out) {
        grow_and_give_back(shelf, class, ptr);
    } else {
        POKE(tag, bits ^ (TAG_LIVE | TAG_FREED));
        next_free(ptr);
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
