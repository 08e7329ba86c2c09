/* Host memory that a command or a buffer still needs. Releasing pinned memory is put off until
 * the last pin on it has gone, so the program survives it. Pins have a lock of their own, because
 * free() and munmap() come here from anywhere; they do not need the guard's. */
#ifndef BELAY_GUARD_HOST_PINS_H
#define BELAY_GUARD_HOST_PINS_H

#include "base/box.h"
#include "guard/call.h"
#include "guard/intervals.h"

enum pin_use {
    PIN_SOURCE,      /* a command reads it */
    PIN_DESTINATION, /* a command writes it, or may */
    PIN_BUFFER,      /* it lies behind a CL_MEM_USE_HOST_PTR buffer */
    PIN_WATCHED,     /* the guard itself looks at it */
    PIN_USE_COUNT,
};

/* Who releases the memory. */
enum pin_owner {
    PIN_OF_PROGRAM,
    PIN_OF_SVM,
    PIN_OF_DRIVER, /* a mapped region: the driver frees it when it is safe, so it is not kept */
    PIN_OWNER_COUNT,
};

struct pin {
    struct pin *next_of_command;
    struct interval place;
    struct box box; /* its offset is an address */
    enum pin_use use;
    enum pin_owner owner;
    bool is_behind_buffer; /* the command uses it through a CL_MEM_USE_HOST_PTR buffer */
    unsigned generation;   /* of the process that made it */
    const char *user;      /* the API call's name */
    const struct callsite *site;

    const char *release_verb; /* NULL until the program lets go of the memory */
    const struct callsite *release_site;
    struct interval digested; /* in a set for as long as `digest` should hold */
    uint64_t digest;
};

/* With `wants_digest`, the bytes are noted for pin_has_changed(). NULL when memory runs out. */
struct pin *pin_create(const struct call *call, struct box box, enum pin_use use,
                       enum pin_owner owner, bool wants_digest);
void pin_destroy(struct pin *pin);

/* Whether another command's pin overlaps it. */
bool pins_is_shared(const struct pin *pin);

/* Whether the host has changed a source since it was pinned. */
bool pin_has_changed(const struct pin *pin);
/* The device may now change these bytes, so a source among them proves nothing by changing. */
void pins_excuse_changes(uintptr_t start, size_t size_bytes);

struct pin_release {
    const char *verb; /* NULL if the program has not let go of the memory */
    const struct callsite *site;
    bool is_gone; /* the release was not put off */
};
struct pin_release pin_find_release(const struct pin *pin);

/* What the hooks ask: see guard/hooks.h. A command's pin makes a release a finding. */
extern const struct host_claimant pins_claimant;
/* For clSVMFree, under the guard's lock. False if the allocation is pinned, and is freed later. */
bool pins_pass_svm_free(struct call *call, void *pointer);
/* Whether `address` is in memory whose release is being kept, and where that was asked for. */
bool pins_find_claimed(uintptr_t address, const struct callsite **site);
/* Carries out the releases that no pin holds up any more. Call it with no lock held. */
void pins_finish_releases(void);

/* Reports pins on this thread's stack that lie below `stack_pointer`, in frames that have gone. */
void pins_check_stack(uintptr_t stack_pointer);

/* For fork(). */
void pins_lock(void);
void pins_unlock(void);
void pins_note_child(void);

/* Whether a hook has passed a release on without the lock, while some memory was pinned. */
bool pins_have_missed_release(void);

#endif
