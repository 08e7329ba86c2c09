/* The parts of the library that `belay run` preloads. It enters every process beneath the command,
 * OpenCL or not, and runs before any other is ready: so it needs nothing but the C library, and
 * does nothing until it is called. See guard/hooks.h for the contracts. */
#ifndef BELAY_ENTRY_PRELOAD_PRELOAD_H
#define BELAY_ENTRY_PRELOAD_PRELOAD_H

#include <dlfcn.h>

#include "base/macros.h"
#include "guard/hooks.h"

/* The definition of `name` that the hook stands in front of. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(name) *_Atomic next_;                                                    \
        if (!next_)                                                                                \
            next_ = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                   \
        next_;                                                                                     \
    })

/* The guard finds it by HOST_HOOKS_SYMBOL. */
extern EXPORTED const struct host_hooks belay_host_hooks;

/* Whether the claimant would take the release over. */
bool preload_is_wanted(const struct host_release *release);
/* Whether the claimant has taken the release over. */
bool preload_offer(const struct host_release *release);

bool allocator_confirm_freed(const struct host_block *block, uintptr_t address);
enum block_proof allocator_confirm_size(const struct host_block *block, size_t *usable_bytes);
void allocator_watch_block(uintptr_t start);
void allocator_quarantine_block(uintptr_t start);

bool mappings_find(uintptr_t address, struct host_block *mapping);
bool mappings_are_lost(void);
bool mappings_may_be_protected(uintptr_t start, size_t size_bytes);

/* Pages that the program has unmapped, and that stay mapped for a command. False if there is no
 * room to record more. */
bool deferred_add(uintptr_t start, uintptr_t end);
/* Forgets those from `start` to `end`, and with `should_unmap` unmaps them. */
void deferred_remove(uintptr_t start, uintptr_t end, bool should_unmap);
bool deferred_has(uintptr_t address);

unsigned joins_count(void);

bool shield_set_in_driver(bool is_in_driver);
bool shield_is_driver_thread(pid_t thread);

#endif
