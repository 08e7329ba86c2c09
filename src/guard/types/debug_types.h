/* The host's types, as its debug information describes them. All of this needs module_lock(). */
#ifndef BELAY_GUARD_TYPES_DEBUG_TYPES_H
#define BELAY_GUARD_TYPES_DEBUG_TYPES_H

#include "program/layout.h"
#include "report/module.h"

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int child##_status = libdw.dwarf_child(parent, &(child)); !child##_status;                \
         child##_status = libdw.dwarf_siblingof(&(child), &(child)))

/* False, leaving `number` as it was, if it has no such attribute. */
bool debug_read_number(Dwarf_Die *die, unsigned name, uint64_t *number);

/* The type of a variable or a member, or what another type is made from, without its typedefs and
 * qualifiers. False for void. */
bool debug_type_of(Dwarf_Die *die, Dwarf_Die *type);
uint64_t debug_type_bytes(Dwarf_Die *type);  /* 0 if it is not known */
bool debug_type_is_pointer(Dwarf_Die *type); /* or a reference */
bool debug_type_is_struct(Dwarf_Die *type);
/* False unless the child of a struct is a member or a base class, at a fixed offset. */
bool debug_member_offset(Dwarf_Die *child, uint64_t *offset);

/* `owner` is a variable, or a pointer type for what it points to. This finds the smallest part of
 * its type that those bytes fill, once or several times over, and gives the layout of that, which
 * is never freed. NULL if there is none, or if it holds no numbers. */
const struct layout *debug_type_layout(Dwarf_Die *owner, uint64_t offset, uint64_t size_bytes);

#endif
