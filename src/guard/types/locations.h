/* Where a live function's variables are. This needs module_lock(). */
#ifndef BELAY_GUARD_TYPES_LOCATIONS_H
#define BELAY_GUARD_TYPES_LOCATIONS_H

#include "report/module.h"
#include "report/unwind.h"

/* A function that waits for a call to return. */
struct frame_view {
    const struct live_frame *frame;
    Dwarf_Addr address; /* of the call, as the debug information counts it */
    uintptr_t bias;     /* of its file */
    uintptr_t base;     /* DW_AT_frame_base, or 0 */
};

enum { LOCATION_MAX_WORDS = 8 };

/* An optimiser may keep a variable, or each of its members, in a register. */
struct location {
    uintptr_t address;                   /* 0 if it is not whole in memory */
    uintptr_t words[LOCATION_MAX_WORDS]; /* then its first words, or 0 for those that are lost */
};

struct location location_of(const struct frame_view *view, Dwarf_Die *variable);
uintptr_t location_of_frame_base(const struct frame_view *view, Dwarf_Die *function);

#endif
