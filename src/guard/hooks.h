/* What the library that `belay run` preloads knows about the process, and does for the guard. */
#ifndef BELAY_GUARD_HOOKS_H
#define BELAY_GUARD_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A heap block at its requested size, or a mapping. */
struct host_block {
    uintptr_t start;
    size_t size_bytes;
    void *allocated_from; /* a return address, or NULL */
    bool is_freed;
};

/* What the allocator says of the record of a live block. */
enum block_proof {
    BLOCK_STALE,          /* it has no such block */
    BLOCK_EXACT,          /* it agrees, and has no way in that the hooks do not see */
    BLOCK_LIKELY,         /* it agrees as far as it knows sizes, but has other ways in */
    BLOCK_MAY_HAVE_GROWN, /* likewise, and the program has taken hold of one of those */
};

struct host_release {
    uintptr_t start;
    size_t size_bytes;
    const char *verb; /* "freed", "reallocated" or "unmapped" */
    bool is_unmapping;
    /* Carries out the release; `context` is passed on. NULL if it cannot be put off. */
    void (*finish)(const struct host_release *release);
    void *context;
};

struct host_claimant {
    /* Whether `claim` would want to put the release off. */
    bool (*would_claim)(const struct host_release *release);
    /* If this returns true, the memory stays until the claimant finishes the release. */
    bool (*claim)(const struct host_release *release);
};

struct host_hooks {
    /* The nearest block that `address` points into. With `is_thorough`, the one that reaches
     * furthest, in case the nearest was freed behind the hooks' back. */
    bool (*find_block)(uintptr_t address, bool is_thorough, struct host_block *block);
    /* Records may be stale, so these ask the allocator: whether `address` in a freed block is still
     * free, and how many bytes a live block has with its slack. */
    bool (*confirm_freed)(const struct host_block *block, uintptr_t address);
    enum block_proof (*confirm_size)(const struct host_block *block, size_t *usable_bytes);
    bool (*find_mapping)(uintptr_t address, struct host_block *mapping);
    /* Whether a hook has given up on the list of mappings, so that none is found any more. */
    bool (*has_lost_mappings)(void);
    /* Whether mprotect() may have taken a permission from part of the range. */
    bool (*may_be_protected)(uintptr_t start, size_t size_bytes);
    /* Whether `address` has been unmapped as far as the program knows, but is being kept. */
    bool (*is_unmapping_deferred)(uintptr_t address);

    /* The release of a watched block, and any unmapping, is first offered to the claimant. */
    void (*set_claimant)(const struct host_claimant *claimant);
    void (*watch_block)(uintptr_t start);
    /* Keeps the block's address out of use for a while after it is freed. */
    void (*quarantine_block)(uintptr_t start);

    /* Says whether a vendor's code now runs on this thread; returns what was said before. */
    bool (*set_in_driver)(bool is_in_driver);
    bool (*is_driver_thread)(pid_t thread);

    unsigned (*count_joins)(void); /* that this thread has made of others */
};

#define HOST_HOOKS_SYMBOL "belay_host_hooks"

#endif
