/* Moving a vector's data to and from memory, once it is known that the active lanes may. */
#ifndef BELAY_COMPILER_VECTORISE_MOVE_H
#define BELAY_COMPILER_VECTORISE_MOVE_H

#include "compiler/vectorise/widen.h"

enum { MAX_COMPONENTS = 16 };

struct move {
    struct widener *w;
    struct access access;        /* the source's */
    const struct object *object; /* or NULL */
    LLVMTypeRef component;
    unsigned count;
    int64_t component_bytes, bytes;
    bool may_clobber;                   /* a store of a row may write the inactive lanes too */
    LLVMValueRef parts[MAX_COMPONENTS]; /* what is to be stored, or has been loaded */
};

/* Lanes that lie `stride` bytes apart. */
struct row {
    int64_t stride;
    bool is_dense;    /* they are close enough to be moved as one long vector and shuffled */
    bool is_tested;   /* against the bounds, as a whole */
    bool is_readable; /* all that the row spans may be read, whichever lanes are active */
};

/* The row's extent: `span` bytes from `low`, which is at most 0, bytes after lane 0's address. */
void row_extent(const struct move *move, struct row row, int64_t *low, int64_t *span);
bool row_can_be_dense(const struct move *move, int64_t stride);

void move_row(struct move *move, struct row row, LLVMValueRef address);

/* In prefetch.c: for a load of a row whose lane 0 is at `address`. */
void prefetch_row(const struct move *move, struct row row, LLVMValueRef address);

/* Each active lane is at `base` plus its signed index times `scale`, which is 1, 2, 4 or 8. Without
 * `is_base_valid`, nothing may be read at `base` itself. */
void move_scattered(struct move *move, LLVMValueRef base, bool is_base_valid, LLVMValueRef indices,
                    int64_t scale);

#endif
