/* A chunk starts 16 bytes before its block, with the size of the chunk before it if that is free,
 * and then its own size and flags. A free chunk goes on with its links in a bin. */
#include "entry/preload/glibc.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "entry/preload/blocks.h"
#include "entry/preload/preload.h"

enum {
    PAGE_BYTES = 4096,
    HEADER_BYTES = 16,
    LEAST_CHUNK_BYTES = 32,
    LARGEST_FAST_BYTES = 160,
    LARGEST_CACHED_BYTES = 1032,
    CACHED_CHUNKS = 7, /* of each size */
    LARGE_REQUEST_BYTES = 2048,
    HEAP_BYTES = 64 << 20, /* of a thread's arena, and their alignment */
    MOST_CHUNKS_WALKED = 256,
};
enum { PREVIOUS_IN_USE = 1, IS_MAPPED = 2, SIZE_FLAGS = 7 };
/* Offsets in a chunk, in a heap's header and in an arena. */
enum { AT_SIZE = 8, AT_FORWARD = 16, AT_BACKWARD = 24, AT_HEAP_SIZE = 16, AT_TOP = 96 };

/* Through the kernel, because the address may be wild or about to be unmapped. */
static bool try_reading(uintptr_t address, uintptr_t *word)
{
    struct iovec to = {word, sizeof *word}, from = {(void *)address, sizeof *word};
    return syscall(SYS_process_vm_readv, gettid(), &to, 1, &from, 1, 0) == sizeof *word;
}

/* 0 if it cannot be read. */
static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word;
    return try_reading(address, &word) ? word : 0;
}

static size_t size_of(uintptr_t chunk)
{
    return word_at(chunk + AT_SIZE) & ~(uintptr_t)SIZE_FLAGS;
}

/* The free chunk that ends at `chunk`, or 0. Headers linger in reused memory, but links do not. */
static uintptr_t free_chunk_before(uintptr_t chunk)
{
    uintptr_t before = chunk - word_at(chunk);
    return before < chunk && before + size_of(before) == chunk &&
                   word_at(word_at(before + AT_FORWARD) + AT_BACKWARD) == before &&
                   word_at(word_at(before + AT_BACKWARD) + AT_FORWARD) == before
               ? before
               : 0;
}

bool glibc_confirm_size(const struct host_block *block, size_t *usable_bytes)
{
    uintptr_t chunk = block->start - HEADER_BYTES, header;
    /* A sandbox may forbid the system call. That says nothing against the record. */
    if (!try_reading((uintptr_t)&chunk, &header)) {
        *usable_bytes = block->size_bytes;
        return !heap.is_partly_unseen;
    }
    header = word_at(chunk + AT_SIZE);
    uintptr_t next = chunk + (header & ~(uintptr_t)SIZE_FLAGS);
    if (next < chunk + LEAST_CHUNK_BYTES)
        return false;
    *usable_bytes = next - block->start + (header & IS_MAPPED ? 0 : AT_SIZE);
    if (*usable_bytes < block->size_bytes)
        return false;
    size_t slack_bytes = *usable_bytes - block->size_bytes;
    if (header & IS_MAPPED)
        return next % PAGE_BYTES == 0 && (chunk - word_at(chunk)) % PAGE_BYTES == 0 &&
               slack_bytes <= 2 * (size_t)PAGE_BYTES + (block->start & -block->start);
    /* One that was freed unseen may have been joined to a neighbour, and handed out with it. */
    return slack_bytes <= 2 * (size_t)LEAST_CHUNK_BYTES &&
           word_at(next + AT_SIZE) & PREVIOUS_IN_USE &&
           (header & PREVIOUS_IN_USE || !heap.is_partly_unseen || free_chunk_before(chunk));
}

/* A chunk in this thread's cache looks as if it were in use. The proof is to be handed it. */
static bool is_cached(const struct host_block *block, uintptr_t address)
{
    void *taken[CACHED_CHUNKS];
    size_t count = 0;
    bool is_handed_out = false;
    while (!is_handed_out && count < CACHED_CHUNKS &&
           (taken[count] = NEXT(malloc)(block->size_bytes)))
        is_handed_out = address - (uintptr_t)taken[count++] < block->size_bytes;
    while (count)
        NEXT(free)(taken[--count]);
    return is_handed_out;
}

/* The headers of chunks that were joined stay behind, and lead to the end of the whole. */
static bool is_in_bin_from(uintptr_t chunk, uintptr_t address)
{
    for (size_t steps = 0; steps < MOST_CHUNKS_WALKED; steps++) {
        uintptr_t free_start = chunk > address ? free_chunk_before(chunk) : 0;
        if (free_start)
            return free_start + HEADER_BYTES <= address;
        size_t size_bytes = size_of(chunk);
        if (size_bytes < LEAST_CHUNK_BYTES)
            return false;
        chunk += size_bytes;
    }
    return false;
}

/* The links of the chunk before may have overwritten the block's own header, so this also starts
 * from the two places where it may have ended. */
static bool is_in_bin(const struct host_block *block, uintptr_t address)
{
    uintptr_t chunk = block->start - HEADER_BYTES;
    uintptr_t end =
        chunk + MAX(ROUND_UP(block->size_bytes + AT_SIZE, HEADER_BYTES), LEAST_CHUNK_BYTES);
    return is_in_bin_from(chunk, address) || is_in_bin_from(end, address) ||
           is_in_bin_from(end + HEADER_BYTES, address);
}

static bool is_in_top(uintptr_t address)
{
    uintptr_t heap_start = address & -(uintptr_t)HEAP_BYTES,
              top = word_at(word_at(heap_start) + AT_TOP);
    uintptr_t end = heap_start + word_at(heap_start + AT_HEAP_SIZE);
    if (top > heap_start && top < address && top + size_of(top) == end)
        return true;
    /* The main arena's ends at the break, unless the program has moved that itself. */
    end = (uintptr_t)sbrk(0);
    size_t top_bytes = address < end ? mallinfo2().keepcost : 0;
    return address > end - top_bytes && address < end && size_of(end - top_bytes) == top_bytes;
}

bool glibc_is_free(const struct host_block *block, uintptr_t address)
{
    /* A chunk in a fast bin looks as if it were in use, until a large request empties those. */
    if (block->size_bytes <= LARGEST_FAST_BYTES)
        NEXT(free)(NEXT(malloc)(LARGE_REQUEST_BYTES));
    return is_in_bin(block, address) || is_in_top(address) ||
           (block->size_bytes <= LARGEST_CACHED_BYTES && is_cached(block, address));
}
