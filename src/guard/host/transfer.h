/* Host memory that a command reads or writes while it runs. */
#ifndef BELAY_GUARD_HOST_TRANSFER_H
#define BELAY_GUARD_HOST_TRANSFER_H

#include "guard/host/pins.h"
#include "guard/host/pointer.h"

/* Checks the bytes of `box`, counted from `pointer`, and pins them for the call's command. */
void transfer_use_host(struct call *call, const char *name, const void *pointer, struct box box,
                       enum pointer_use use);
/* The same for a parameter that may be SVM; and the check alone. */
void transfer_use_shared(struct call *call, const char *name, const void *pointer,
                         size_t size_bytes, enum pointer_use use);
void transfer_check_shared(struct call *call, const char *name, const void *pointer,
                           size_t size_bytes);

enum pin_owner transfer_owner_of(uintptr_t address);

/* Pins memory that needs no check. The command owns the result, which may be NULL. */
struct pin *transfer_pin(struct call *call, struct box box, enum pin_use use);

/* Lets go of a command's pins. With `has_finished`, the host has just learnt that it is over. */
void transfer_unpin_all(struct pin **pins, bool has_finished);

#endif
