/* Moving a vector's data to and from memory, once it is known that the active lanes may. */
#ifndef BELAY_COMPILER_VECTORISE_ACCESS_MOVE_H
#define BELAY_COMPILER_VECTORISE_ACCESS_MOVE_H

#include "compiler/vectorise/widen.h"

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

static inline bool is_checked(const struct move *move)
{
    return !(move->access.flags & ACCESS_UNCHECKED);
}

static inline bool is_private(const struct move *move)
{
    return move->object && move->object->home == HOME_PRIVATE;
}

static inline struct access in_vector_code(const struct move *move)
{
    struct access access = move->access;
    access.handle = wide_first(move->w, access.handle);
    return access;
}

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

/* In widen_access.c. The first leaves the parts unset. */
struct move move_read(struct widener *w, LLVMValueRef inst);
bool move_has_vector_form(const struct move *move);

void move_row(struct move *move, struct row row, LLVMValueRef address);

/* In prefetch.c: for a row whose lane 0 is at `address`. */
void prefetch_row(const struct move *move, struct row row, LLVMValueRef address);

/* Scattered lanes as the hardware takes them, and which of them pass the check. */
struct scatter {
    LLVMValueRef indices, passes;
    int64_t scale, bias;
    LLVMValueRef holds; /* an i1 without which none passes, or NULL */
};

/* In scatter.c */
struct scatter scatter_of(struct move *move);

/* Each active lane is at `base` plus its signed index times `scale`, which is 1, 2, 4 or 8. Without
 * `is_base_valid`, nothing may be read at `base` itself. */
void move_scattered(struct move *move, LLVMValueRef base, bool is_base_valid, LLVMValueRef indices,
                    int64_t scale);

/* For loads of three bytes, at indices from 0 up, where four can be read at `base`. */
void move_scattered_triples(struct move *move, LLVMValueRef base, LLVMValueRef indices);

/* In words.c. The spare byte of a word of three is unspecified. */
bool is_word(const struct move *move);
void word_split(struct move *move, LLVMValueRef word); /* into the parts */
LLVMValueRef word_join(const struct move *move, const LLVMValueRef *parts);
/* For a load of words that lie closer together than their size. */
bool words_can_be_row(const struct move *move, int64_t stride);
LLVMValueRef words_load_row(const struct move *move, LLVMValueRef start, int64_t stride);
LLVMValueRef words_close_up(struct widener *w, LLVMValueRef words); /* to three bytes each */

/* In permute.c. A window is what one shuffle can choose from, and serves as many lanes as it has
 * elements. */
bool window_can_serve(const struct move *move);
/* Whether the index grows by at most 1 from lane to lane, as `x / 2` does. */
bool window_suits_index(const struct move *move);
unsigned window_length(const struct move *move);
/* For each lane, the index of the first lane of its window, or of the last. */
LLVMValueRef window_starts(const struct move *move, LLVMValueRef indices, bool is_descending);
/* Each lane's window is at `base` plus its start times `scale`, and `within` counts elements. */
void move_windows(struct move *move, LLVMValueRef base, LLVMValueRef starts, int64_t scale,
                  LLVMValueRef within);

/* Whether a vector of i1 is true in every active lane. NULL stands for true. */
LLVMValueRef test_lanes(struct widener *w, LLVMValueRef passes);

/* Two ways of making one access. Without a test there is only the first. */
struct ways {
    LLVMBasicBlockRef second, after;
};

struct ways begin_first_way(struct ir *ir, LLVMValueRef test, bool is_doubtful);

#endif
