/* Checks on the host pointers that a call is given: aligned, mapped with the right permission, and
 * inside one object. Each accepts NULL, and on a fault reports it and refuses the call. One that
 * is likely but not proven gets a warning, and the call goes ahead. Each may drop the lock. */
#ifndef BELAY_GUARD_HOST_POINTER_H
#define BELAY_GUARD_HOST_POINTER_H

#include "base/box.h"
#include "guard/call.h"

enum pointer_use { POINTER_READ, POINTER_WRITE };

/* False if the call was refused. */
bool pointer_check(struct call *call, const char *name, const void *pointer, size_t size_bytes,
                   size_t alignment, enum pointer_use use);
/* For the bytes of `box`, counted from `pointer`. */
bool pointer_check_box(struct call *call, const char *name, const void *pointer, struct box box,
                       enum pointer_use use);
void pointer_refuse_null(struct call *call, const char *name);

void pointer_check_string(struct call *call, const char *name, const char *string);
/* Keys and values of 8 bytes each, up to a key of 0. */
void pointer_check_pairs(struct call *call, const char *name, const void *list);
void pointer_check_partition(struct call *call, const cl_device_partition_property *list);
/* The arrays themselves have been checked. A length that is 0 or missing means a string. */
void pointer_check_strings(struct call *call, const char *name, size_t count,
                           const char *const *strings, const size_t *lengths);
void pointer_check_blocks(struct call *call, const char *name, size_t count, const void *blocks,
                          const size_t *sizes, enum pointer_use use);

/* CL_PROGRAM_BINARIES writes through an array of pointers. */
void pointer_check_binaries(struct call *call, cl_program program, cl_program_info name,
                            size_t size_bytes, void *value);

/* The same test as pointer_check(), in silence. */
bool pointer_is_writable(const struct call *call, const void *pointer, size_t size_bytes,
                         size_t alignment);

/* For an array that is smaller than its stated capacity: refuses the call if the `needed` items of
 * the answer do not fit, and warns if they do. Returns the capacity to tell the driver. */
size_t pointer_check_answer(struct call *call, const char *name, void *array, size_t capacity,
                            size_t needed, size_t item_bytes, size_t alignment);

/* Says that the call goes ahead although probe_may_open() is all that is known of `address`. */
void pointer_note_closed(const struct call *call, uintptr_t address);

#endif
