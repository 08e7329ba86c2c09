/* Decides whether the host and a kernel disagree about some bytes, or the program only puns their
 * type, and puts a disagreement into words. Needs no lock. */
#ifndef BELAY_GUARD_TYPES_COMPARE_H
#define BELAY_GUARD_TYPES_COMPARE_H

#include "guard/types/host_type.h"

/* What a sample of the host's values shows, with a bit for each field. */
struct evidence {
    uint64_t nonzero;
    uint64_t foreign; /* a value looks like the bits of another type */
};

struct evidence evidence_gather(const struct layout *layout, uintptr_t address, size_t size_bytes);

/* The host's side of some bytes of a buffer or of an argument. */
struct host_data {
    struct host_type type;
    size_t start, end; /* in the buffer */
    bool has_evidence; /* not of what the device has yet to write */
    struct evidence evidence;
};

enum direction { TO_KERNEL, FROM_KERNEL, EITHER_WAY };

/* The kernel's side. */
struct kernel_data {
    const struct layout *layout;
    size_t start, end;
    bool is_by_value;
    const char *kernel, *argument; /* their names */
};

enum mismatch_cause { MISMATCH_NONE, MISMATCH_SCALAR, MISMATCH_OFFSET, MISMATCH_SIZE };

struct mismatch {
    enum mismatch_cause cause;
    const struct layout_field *host, *kernel; /* the first that differ; each may be NULL */
};

struct mismatch mismatch_find(const struct host_data *host, const struct kernel_data *kernel,
                              enum direction direction);

struct draft;
/* In words.c. Opens a draft at the current call, with both layouts and a hint. */
struct draft *mismatch_report(struct mismatch mismatch, const struct host_data *host,
                              const struct kernel_data *kernel);

#endif
