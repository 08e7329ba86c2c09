/* How each value of a function differs between the lanes of a vector. */
#ifndef BELAY_COMPILER_ANALYSIS_SHAPE_H
#define BELAY_COMPILER_ANALYSIS_SHAPE_H

#include "compiler/analysis/flow.h"
#include "compiler/ir/unit.h"

enum shape_kind {
    SHAPE_UNSET,
    SHAPE_UNIFORM, /* the same in every active lane */
    SHAPE_AFFINE,  /* an integer: lane i has lane 0's value plus i strides, wrapping around */
    SHAPE_LIKELY, /* affine, perhaps with a stride of 0, whenever a cheap test at run time passes */
    SHAPE_VARYING,
};

/* What an instruction with a likely shape adds to the tests of its operands. */
enum guess {
    GUESS_NONE,
    GUESS_ENDS,        /* the last lane's result is where the stride says */
    GUESS_SIGNED_ENDS, /* that, and the operand does not wrap around on the way */
    GUESS_UNSIGNED_ENDS,
    GUESS_LOW_MASK,  /* the ends, and the other operand is 2^k - 1 */
    GUESS_HIGH_MASK, /* the ends, and the other operand is -2^k */
    GUESS_CHOICE,    /* a select, minimum or maximum takes the same operand in every lane */
};

/* Where the lanes of a likely value are when its test fails. */
enum stray {
    STRAY_NEVER,   /* it fails only if an index overflows */
    STRAY_CLAMPED, /* in the same order, and no further apart */
    STRAY_ANYWHERE,
};

struct shape {
    enum shape_kind kind;
    int64_t stride;
    unsigned zeros; /* low bits that are certainly zero in lane 0 */
    enum guess guess;
    unsigned operand; /* the one that the guess is about */
    unsigned depth;   /* of the likely instructions that it is made from */
    enum stray stray;
    bool is_doubtful; /* the test may fail for most vectors, and not only at edges */
};

/* As a lane dimension: the whole work-group counts as one vector, and nothing is affine. */
enum { ALL_DIMS = 3 };

struct shapes {
    const struct unit *unit;
    unsigned width, lane_dim;
    struct cfg cfg;
    struct flow_block *flow;
    struct map by_inst;
};

#define OWNED_SHAPES OWNED_BY(shapes_free)
/* `fn` is in normal form. */
struct shapes shapes_find(const struct unit *unit, LLVMValueRef fn, unsigned width,
                          unsigned lane_dim);
void shapes_free(struct shapes *shapes);
struct shape shape_of(const struct shapes *shapes, LLVMValueRef value);

static inline bool shape_is_uniform(const struct shapes *shapes, LLVMValueRef value)
{
    return shape_of(shapes, value).kind == SHAPE_UNIFORM;
}

static inline bool shape_is_linear(struct shape shape)
{
    return shape.kind != SHAPE_VARYING;
}

/* Whether one scalar can be expected to stand for all lanes. */
static inline bool shape_is_scalar(struct shape shape)
{
    return shape_is_linear(shape) && !shape.is_doubtful;
}

/* Whether lanes may leave a loop at different times. */
static inline bool shape_is_uneven(const struct shapes *shapes, int header)
{
    return shapes->flow[header].mask_source == header;
}

/* In shape_rules.c: the shape of an instruction other than a phi, from those of its operands. */
struct shape shape_derive(const struct shapes *shapes, LLVMValueRef inst);
/* The opcode that an integer instruction or OP_DIVIDE amounts to in its active lanes. */
LLVMOpcode shape_opcode(LLVMValueRef inst);

#endif
