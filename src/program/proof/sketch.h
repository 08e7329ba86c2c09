/* A kernel's sketch: its branches and the integer arithmetic behind its offsets, and nothing else.
 *
 * belay-cc draws it once. Most offsets depend only on ids, loop counters and scalar arguments, so
 * with the numbers of one launch the host can prove from it that those checks cannot fail. Each
 * thing to be proved is a claim, and has a number. */
#ifndef BELAY_PROGRAM_PROOF_SKETCH_H
#define BELAY_PROGRAM_PROOF_SKETCH_H

#include <stdint.h>

#include "base/array.h"

/* Values live in slots, each of which one step sets. Slot 0 stands for no value. */
enum sketch_op {
    /* Values of `bits` bits, which wrap around. The operands `a`, `b` and `c` are slots. */
    SKETCH_UNKNOWN,
    SKETCH_CONSTANT, /* `number` */
    SKETCH_INPUT,    /* the input that `number` indexes */
    SKETCH_QUERY,    /* `number` is 3 times an enum query, plus the dimension */
    SKETCH_ADD,
    SKETCH_SUB,
    SKETCH_MUL,
    SKETCH_MUL24, /* unknown unless both fit in 24 bits */
    SKETCH_DIVIDE,
    SKETCH_REMAINDER,
    SKETCH_SHIFT_LEFT,
    SKETCH_SHIFT_RIGHT,
    SKETCH_AND,
    SKETCH_OR,
    SKETCH_XOR,
    SKETCH_MIN,
    SKETCH_MAX,
    SKETCH_ABS,
    SKETCH_RESIZE,
    SKETCH_SELECT,  /* `a` if `c` is true, and else `b` */
    SKETCH_COMPARE, /* whether `a` is to `b` in one of the orders in `number` */
    /* What the moves into its block have left. If it is a loop's counter, each iteration adds `b`.
     */
    SKETCH_PHI,

    /* Claims about the offset `a`. The result is the claim's number, not a slot. */
    SKETCH_INSIDE,  /* `number` bytes from there lie within a size of `b` */
    SKETCH_ALIGNED, /* it is a multiple of `number` */

    /* The loop goes on only while counter `a` plus `c` is to `b` in one of the orders in `number`.
     * If `b` is wider, `is_counter_signed` says how the sum is extended. These are in its header.
     */
    SKETCH_LIMIT,
    /* May go to the block `result`: if `c` is a slot, only when it equals `number`. */
    SKETCH_JUMP,
    /* Follows a jump, and gives `a` to the phi `result`. `b` is the first block that may run again,
     * and so forget its values, before the phi is read. */
    SKETCH_MOVE,
};

enum sketch_order { ORDER_BELOW = 1, ORDER_EQUAL = 2, ORDER_ABOVE = 4, ORDER_ANY = 7 };

/* The same relation, with its sides exchanged. */
static inline unsigned orders_mirror(unsigned orders)
{
    return (orders & ORDER_EQUAL) | (orders & ORDER_BELOW ? ORDER_ABOVE : 0U) |
           (orders & ORDER_ABOVE ? ORDER_BELOW : 0U);
}

struct sketch_step {
    uint32_t op;
    uint16_t bits;
    uint8_t is_signed; /* how the operands are read, where that matters */
    uint8_t is_counter_signed;
    uint32_t result, a, b, c;
    int64_t number;
};

/* Blocks are in the order of compiler/analysis/cfg.h. Block 0 has only constants, inputs and
 * queries, and block 1 is the kernel's first. */
struct sketch_block {
    uint32_t first_step, step_count;
    /* What is known at the end of this earlier block holds here too. So does, if it is a slot, that
     * `condition` equals `truth`. */
    uint32_t parent, condition, truth;
    /* Of a loop's header, and otherwise 0: the loop's last block, and a slot for the number of
     * iterations so far. */
    uint32_t loop_end, iterations;
    uint32_t is_uneven; /* something in the loop doubles or halves, rather than take equal steps */
};

enum sketch_source {
    SOURCE_VALUE, /* 8 bytes of a scalar argument, or what there are, from `offset_bytes` on */
    SOURCE_SIZE,  /* of an argument's memory */
    SOURCE_ENTRY, /* how far into that the argument points */
    SOURCE_EXTENT /* of an image: the width, the height or the depth, by `offset_bytes` */
};

struct sketch_input {
    uint32_t source, arg, offset_bytes;
};

/* Loops are followed by recursion, on the application's stack. */
enum { SKETCH_MAX_DEPTH = 12 };

struct sketch {
    ARRAY(struct sketch_block) blocks;
    ARRAY(struct sketch_step) steps;
    ARRAY(struct sketch_input) inputs;
    struct sketch_counts {
        uint32_t slots, claims;
    } counts;
};

#endif
