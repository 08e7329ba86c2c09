/* 128-bit hashes, for checksums and cache keys. They detect accidents, not forgery. */
#ifndef BELAY_PROGRAM_DIGEST_H
#define BELAY_PROGRAM_DIGEST_H

#include <string.h>

#include <xxhash.h>

#include "program/record.h"

struct digest {
    uint64_t low, high;
};

static inline struct digest digest_of(struct bytes bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return (struct digest){hash.low64, hash.high64};
}

/* The digest of what `digest` stands for, followed by more bytes. */
static inline struct digest digest_add(struct digest digest, const void *data, size_t size_bytes)
{
    struct digest pair[] = {digest, digest_of((struct bytes){data, size_bytes})};
    return digest_of((struct bytes){(const char *)pair, sizeof pair});
}

/* Whether `stored` holds exactly this digest. */
static inline bool digest_is(struct digest digest, struct bytes stored)
{
    return bytes_are_equal(stored, (struct bytes){(const char *)&digest, sizeof digest});
}

#endif
