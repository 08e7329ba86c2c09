/* The steps by which each number of a kernel comes about (program/notes.h), as a graph without
 * cycles: it ends at memory, and at the phis by which values enter and leave loops. In a loop it
 * also ends at barriers, across which each value would have to be stored. */
#ifndef BELAY_COMPILER_SUSPECT_STEPS_H
#define BELAY_COMPILER_SUSPECT_STEPS_H

#include "compiler/analysis/cfg.h"
#include "compiler/suspect/flows.h"
#include "program/notes.h"

/* Some of the bits of a value. */
struct piece {
    LLVMValueRef value;
    unsigned offset, bits;
};

struct step;
typedef ARRAY(struct step *) step_list;

struct step {
    struct piece piece;
    enum step_kind kind;
    unsigned detail, component;
    step_list inputs;
    unsigned size;      /* roughly, with all that it comes from */
    struct step *cut;   /* that stands for it after the next barrier */
    struct step *uncut; /* the reverse */
    struct step *next;  /* of the same value */
};

struct steps {
    struct unit *unit;
    const struct cfg *cfg;
    const struct flows *flows;
    struct map by_value, integers;
    struct map edge_numbers; /* by block: a phi that tells which way was taken to it */
    struct map barriers;     /* by instruction of a loop: the next one in its block */
    step_list all;
    step_list carried; /* by slot */
};

struct steps steps_open(struct unit *unit, const struct cfg *cfg, const struct flows *flows);
/* The step of a piece, as the instruction `user` sees it. */
struct step *steps_trace(struct steps *steps, struct piece piece, LLVMValueRef user);
/* A step for a whole scalar: an integer, a flag, or a handle, which stands for its number. */
struct step *steps_integer(struct steps *steps, LLVMValueRef value);
void steps_free(struct steps *steps);

unsigned piece_total_bits(const struct ir *ir, LLVMValueRef value);
/* Builds a piece as a scalar of at least a byte, of any type. */
LLVMValueRef piece_build(struct unit *unit, struct piece piece);

static inline unsigned piece_built_bytes(struct piece piece)
{
    return piece.bits < 8 ? sizeof(uint32_t) : piece.bits / 8;
}

#endif
