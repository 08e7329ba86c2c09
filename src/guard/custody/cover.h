/* Finds out whether anything touches some pages, with no signal and no way to fail an access.
 *
 * The pages are moved aside, and a private mapping of a file with the same bytes takes their place.
 * The kernel fills in that mapping's page table as it is used, by any thread or system call, and
 * /proc/self/pagemap shows where it has. Page protection would need a handler of SIGSEGV, and both
 * that and an unprivileged userfaultfd would fail a write() from the pages with EFAULT.
 *
 * Nothing that is correct may use the pages while they are being covered, or from the look at their
 * use until they are uncovered: no other thread, and no handler of a signal. */
#ifndef BELAY_GUARD_CUSTODY_COVER_H
#define BELAY_GUARD_CUSTODY_COVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cover {
    uintptr_t start;
    size_t size_bytes;
    void *originals; /* where the pages are meanwhile */
};

enum cover_result {
    COVER_LAID,
    COVER_UNSUITED, /* the pages are shared, locked or not writable */
    COVER_REFUSED,  /* by the system */
};

enum cover_result cover_lay(struct cover *cover, uintptr_t start, size_t size_bytes);

struct cover_use {
    bool is_touched, is_written;
};

struct cover_use cover_find_use(const struct cover *cover);

/* Puts the original pages back, with what has been written meanwhile if `is_written`. */
void cover_lift(const struct cover *cover, bool is_written);
/* Leaves the cover in their place for good, which is safe while they are in use. */
void cover_abandon(const struct cover *cover);

#endif
