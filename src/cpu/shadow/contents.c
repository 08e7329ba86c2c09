#include "cpu/shadow/contents.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

#include "base/alloc.h"
#include "base/settings.h"
#include "cpu/shadow/gaps.h"
#include "cpu/shadow/noise.h"
#include "cpu/shadow/pages.h"
#include "program/abi.h"

struct mapped_range {
    uint8_t *start;
    size_t size_bytes;
    bool has_noise;
};

struct block {
    uintptr_t start;
    size_t size_bytes;
    uint8_t *tags;
    /* Until a block is partly written or given to a kernel, its tags are untouched zero pages. */
    bool is_blank;   /* nothing is initialised, whatever the tags say */
    bool has_tags;   /* some may be other than 0 */
    bool is_ignored; /* see contents_give_up() */
    struct writers writers;
    ARRAY(struct mapped_range) mappings;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks; /* a tsearch() tree */

static void lock_blocks(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_blocks(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(lock_blocks, unlock_blocks, unlock_blocks);
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *one, const void *other)
{
    const struct block *a = one, *b = other;
    return (a->start >= b->start + b->size_bytes) - (b->start >= a->start + a->size_bytes);
}

/* The block that holds the whole range. Needs the lock. */
static struct block *find(const void *start, size_t size_bytes)
{
    struct block key = {.start = (uintptr_t)start, .size_bytes = 1};
    struct block **found = (struct block **)tfind(&key, &blocks, compare_ranges);
    return found && size_bytes <= (*found)->start + (*found)->size_bytes - key.start ? *found
                                                                                     : NULL;
}

/* Needs the lock. */
static uint8_t *tags_at(struct block *block, const void *start)
{
    if (block->is_blank)
        memset(block->tags, TAG_UNKNOWN, block->size_bytes);
    block->is_blank = false;
    block->has_tags = true;
    return block->tags + ((uintptr_t)start - block->start);
}

static void destroy_block(struct block *block)
{
    if (!block)
        return;
    pages_free(block->tags, block->size_bytes);
    writers_free(&block->writers);
    ARRAY_FREE(&block->mappings);
    free(block);
}

bool contents_are_followed(void)
{
    return settings_is_checking(KIND_UNINITIALIZED_READ);
}

static bool add_block(const void *data, size_t size_bytes, bool is_initialised)
{
    struct block *block = alloc_zeroed(sizeof *block);
    if (!block)
        return false;
    *block = (struct block){.start = (uintptr_t)data,
                            .size_bytes = size_bytes,
                            .tags = pages_allocate(size_bytes, true),
                            .is_blank = !is_initialised};
    lock_blocks();
    bool is_added = block->tags && tsearch(block, &blocks, compare_ranges);
    unlock_blocks();
    if (!is_added)
        destroy_block(block);
    return is_added;
}

void contents_add(const void *data, size_t size_bytes, bool is_initialised)
{
    if (contents_are_followed() && !add_block(data, size_bytes, is_initialised))
        shadow_report_unfollowed(size_bytes);
}

void contents_remove(const void *data)
{
    if (!contents_are_followed())
        return;
    lock_blocks();
    struct block *block = find(data, 0);
    if (block)
        tdelete(block, &blocks, compare_ranges);
    unlock_blocks();
    destroy_block(block);
}

/* Gaps that are copied are still the work of the kernel that left them. */
static void copy_writer(struct block *target, uint64_t to, const struct block *source,
                        struct stretch from)
{
    ARRAY_FOR_EACH(old, &source->writers.latest) {
        struct last_writer writer = *old;
        if (old->bytes.start >= from.end || from.start >= old->bytes.end)
            continue;
        writer.origin += to - from.start;
        writer.bytes = (struct stretch){MAX(old->bytes.start, from.start) + to - from.start,
                                        MIN(old->bytes.end, from.end) + to - from.start};
        writers_add(&target->writers, writer);
        return;
    }
}

/* Gives a range the tags of `source` from `from` on or, if that is NULL, initialises it. */
static void assign(const void *to, size_t size_bytes, struct block *source, const void *from)
{
    struct block *target = find(to, size_bytes);
    if (!target || target->is_ignored)
        return;
    if (source && source->is_blank) {
        if (!target->is_blank)
            memset(tags_at(target, to), TAG_UNKNOWN, size_bytes);
    } else if (source && source->has_tags) {
        memmove(tags_at(target, to), tags_at(source, from), size_bytes);
        uint64_t start = (uintptr_t)from - source->start;
        copy_writer(target, (uintptr_t)to - target->start, source,
                    (struct stretch){start, start + size_bytes});
    } else if (target->is_blank && size_bytes == target->size_bytes) {
        target->is_blank = false;
    } else if (target->is_blank || target->has_tags) {
        memset(tags_at(target, to), 0, size_bytes);
    }
}

void contents_copy(const void *to, const void *from, size_t size_bytes)
{
    if (!contents_are_followed())
        return;
    lock_blocks();
    struct block *source = from ? find(from, size_bytes) : NULL;
    assign(to, size_bytes, source && !source->is_ignored ? source : NULL, from);
    unlock_blocks();
}

bool contents_give_up(const void *start)
{
    if (!contents_are_followed())
        return false;
    lock_blocks();
    struct block *block = find(start, 0);
    bool is_loss = block && !block->is_ignored && (block->is_blank || block->has_tags);
    if (block)
        block->is_ignored = true;
    unlock_blocks();
    return is_loss;
}

uint8_t *contents_tags(const void *start, size_t size_bytes)
{
    lock_blocks();
    struct block *block = find(start, size_bytes);
    uint8_t *tags = block && !block->is_ignored ? tags_at(block, start) : NULL;
    unlock_blocks();
    return tags;
}

/* ---- Mappings ---- */

/* While it is mapped for writing a range counts as written, since programs do use it meanwhile.
 * Where two mappings overlap, either may go on when the other ends. */
static void add_mapping(struct block *block, struct mapped_range mapping)
{
    ARRAY_FOR_EACH(other, &block->mappings)
        if (other->start < mapping.start + mapping.size_bytes &&
            mapping.start < other->start + other->size_bytes)
            other->has_noise = mapping.has_noise = false;
    if (ARRAY_PUSH(&block->mappings, mapping) && mapping.has_noise)
        noise_spread(mapping.start, block->is_blank ? NULL : tags_at(block, mapping.start),
                     mapping.size_bytes);
}

void contents_map(void *start, size_t size_bytes, bool is_for_writing, bool adds_noise)
{
    lock_blocks();
    struct block *block = find(start, size_bytes);
    if (block && !block->is_ignored) {
        bool has_unset = block->is_blank || (block->has_tags && memchr(tags_at(block, start),
                                                                       TAG_UNKNOWN, size_bytes));
        add_mapping(block, (struct mapped_range){start, size_bytes,
                                                 is_for_writing && adds_noise && has_unset});
    }
    if (is_for_writing)
        assign(start, size_bytes, NULL, NULL);
    unlock_blocks();
}

void contents_unmap(void *start)
{
    lock_blocks();
    struct block *block = find(start, 0);
    for (size_t i = 0; block && i < block->mappings.count; i++) {
        struct mapped_range *mapping = &block->mappings.items[i];
        if (mapping->start != start)
            continue;
        if (mapping->has_noise)
            noise_collect(start, tags_at(block, start), mapping->size_bytes);
        *mapping = block->mappings.items[--block->mappings.count];
        break;
    }
    unlock_blocks();
}

/* ---- Reading back ---- */

void contents_add_writer(struct last_writer writer)
{
    lock_blocks();
    struct block *block = find((const void *)writer.bytes.start, 0);
    if (block) {
        writer.bytes.start -= block->start;
        writer.bytes.end -= block->start;
        writer.origin -= block->start;
        writers_add(&block->writers, writer);
    }
    unlock_blocks();
}

void contents_list_writers(const void *start, struct writers *writers)
{
    lock_blocks();
    const struct block *block = find(start, 0);
    for (size_t i = 0; block && i < block->writers.latest.count; i++)
        ARRAY_PUSH(&writers->latest, block->writers.latest.items[i]);
    unlock_blocks();
}

static struct stretch find_unset(const void *state, struct stretch within)
{
    const struct block *block = state;
    if (block->is_blank || !block->has_tags)
        return block->is_blank ? within : (struct stretch){0};
    const uint8_t *start =
        memchr(block->tags + within.start, TAG_UNKNOWN, within.end - within.start);
    if (!start)
        return (struct stretch){0};
    const uint8_t *end = memchr(start, 0, (size_t)(block->tags + within.end - start));
    return (struct stretch){(uint64_t)(start - block->tags),
                            end ? (uint64_t)(end - block->tags) : within.end};
}

void contents_check_readback(struct readback read)
{
    OWNED_BY(readback_words_free) struct readback_words words = {0};
    lock_blocks();
    const struct block *block = find((const void *)read.box.offset, box_extent(read.box));
    bool has_gaps = block && !block->is_ignored && (block->is_blank || block->has_tags);
    if (has_gaps) {
        read.box.offset -= block->start;
        read.image_start -= block->start;
        has_gaps =
            readback_judge(&read, &block->writers, (struct unset_bytes){find_unset, block}, &words);
    }
    unlock_blocks();
    if (has_gaps)
        readback_report(&read, &words);
}
