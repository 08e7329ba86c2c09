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
    bool may_be_reused; /* freed, and given back to an owner that the hooks cannot see into */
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
    bool (*find_mapping)(uintptr_t address, struct host_block *mapping);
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
};

#define HOST_HOOKS_SYMBOL "belay_host_hooks"

#endif
