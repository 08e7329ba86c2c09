/* Host memory that a command or a buffer still needs. Releasing pinned memory is put off until
 * the last pin on it has gone, so the program survives it. Pins have a lock of their own, because
 * free() and munmap() come here from anywhere; nothing in this header needs the guard's. */
#ifndef BELAY_GUARD_HOST_PINS_H
#define BELAY_GUARD_HOST_PINS_H

#include "guard/box.h"
#include "guard/call.h"

enum pin_use {
    PIN_SOURCE,      /* a command reads it */
    PIN_DESTINATION, /* a command writes it, or may */
    PIN_BUFFER,      /* it lies behind a CL_MEM_USE_HOST_PTR buffer */
};

struct pin {
    struct pin *next_of_command;
    struct link of_owner;
    uintptr_t owner;
    struct box box; /* its offset is an address */
    enum pin_use use;
    const char *user; /* the API call's name */
    const struct callsite *site;

    const char *release_verb; /* NULL until the program lets go of the memory */
    const struct callsite *release_site;
    bool has_digest;
    uint64_t digest;
};

/* `svm_start` is that of the SVM allocation that holds the box, or 0. With `wants_digest`, the
 * bytes are noted for pin_has_changed(). NULL when memory runs out. */
struct pin *pin_create(const struct call *call, struct box box, enum pin_use use,
                       uintptr_t svm_start, bool wants_digest);
void pin_destroy(struct pin *pin);

/* Whether the host has changed a source since it was pinned. */
bool pin_has_changed(const struct pin *pin);
/* How the program let go of the memory, and where; NULL if it has not. */
const char *pin_find_release(const struct pin *pin, const struct callsite **site);
/* Whether a command still needs any of the range. */
bool pins_has_any(uintptr_t start, size_t size_bytes);

/* True if the memory is pinned, in which case the release is kept for later. A command's pin makes
 * that a finding. pins_claim() is for the hooks, and writes the finding at once. */
bool pins_claim(const struct host_release *release);
bool pins_claim_svm(const struct host_release *release);
/* Whether `address` is in memory whose release is being kept, and where that was asked for. */
bool pins_find_claimed(uintptr_t address, const struct callsite **site);
/* Carries out the releases that no pin holds up any more. Call it with no lock held. */
void pins_finish_releases(void);

/* Reports pins on this thread's stack that lie below `stack_pointer`, in frames that have gone. */
void pins_check_stack(uintptr_t stack_pointer);

/* For fork(). */
void pins_lock(void);
void pins_unlock(void);

#endif
