/* Asks the kernel what the process may do with memory, without touching it. Needs no lock. */
#ifndef BELAY_GUARD_PROBE_H
#define BELAY_GUARD_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096 };

/* How many of the bytes from `start` on can be read or, with `is_write`, written. */
size_t probe_accessible_bytes(uintptr_t start, size_t size_bytes, bool is_write);

/* Copies memory that may not be there. False, with `out` zeroed, if any of it is not. */
bool probe_read(uintptr_t start, void *out, size_t size_bytes);

/* Makes probe_read() fail for pages on which it would look like an access of the program's, or lets
 * it read them again. This alone needs the guard's lock. */
void probe_hide(uintptr_t start, size_t size_bytes, bool is_hidden);

bool probe_is_mapped(uintptr_t address);

/* For a range whose first page is not accessible: whether the program may open its pages as they
 * are touched, from a handler of SIGSEGV or through a userfaultfd. */
bool probe_may_open(uintptr_t start, size_t size_bytes);

#endif
