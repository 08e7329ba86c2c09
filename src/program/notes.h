/* What the checks of the group `suspect` tell the host about a kernel's arithmetic. These records
 * lie in abi_kernel.notes, and name each other by their offsets there.
 *
 * A notice is a call of the host that the kernel makes only when a number looks wrong. It first
 * writes a list of values to the frame's `noted`. Each takes NOTED_BYTES for each lane of the
 * site's width, and starts with the lanes' values side by side. The call's operand is
 * the row of the work-group that it is about, counted from the frame's. */
#ifndef BELAY_PROGRAM_NOTES_H
#define BELAY_PROGRAM_NOTES_H

#include <stdint.h>

enum {
    NOTED_BYTES = 8,
    NOTE_MAX_OPERANDS = 3,
    NOTE_MAX_NUMBERS = 8, /* in the operands of one operation: those of dot() */
    /* The flag in the frame's `is_muted` that is set until the host has an origin to remember. The
     * others go by the site of a notice. */
    MUTE_WITHOUT_ORIGINS = 0,
};

enum number_kind { NUMBER_REAL, NUMBER_SIGNED, NUMBER_UNSIGNED };

struct note_type {
    uint32_t kind, bytes, count;
};

/* As in `a + b`, `a * b + c`, `name(a, b)` and `(type)a`. */
enum notation { NOTATION_OPERATOR, NOTATION_FUSED, NOTATION_CALL, NOTATION_CAST };

/* Why a result is undefined. */
enum breach {
    BREACH_NONE,
    BREACH_OVERFLOW,
    BREACH_DIVISION,
    BREACH_CONVERSION,
    BREACH_24_BITS,
    BREACH_BOUNDS, /* of clamp */
    BREACH_EDGES,  /* of smoothstep */
};

/* The `detail` of a SITE_ARITHMETIC. An operand counts as a scalar if each component of the result
 * depends on only one of its own. A notice at such a site has, for each component of the result, a
 * word that says whether it is undefined, and then the operands. */
struct note_operation {
    char name[32];
    uint32_t notation, breach;
    uint32_t mute; /* the site that it was first given */
    uint32_t operand_count;
    struct note_type result, operands[NOTE_MAX_OPERANDS];
};

/* Where a number comes from. */
enum step_kind {
    STEP_INTEGER,  /* it is no real at all */
    STEP_PLAIN,    /* the data or a literal: nothing to blame */
    STEP_MADE,     /* the operation at site `detail`, from its inputs */
    STEP_PASSED,   /* code that is not the program's, from its inputs */
    STEP_PICKED,   /* the input that it is equal to */
    STEP_CHOSEN,   /* input n + 1, where n is input 0 */
    STEP_SHUFFLED, /* input 1, in the lane that input 0 names */
    STEP_LOADED,   /* local or private memory: the object and the offset, plus `detail` */
    STEP_CARRIED,  /* through a loop's phi or past its barrier, in the slot `detail` */
};

/* How the host gets a step's value, if the kernel leaves its place empty: from its inputs. */
enum formula {
    FORMULA_NOTED,
    FORMULA_SUM,
    FORMULA_DIFFERENCE,
    FORMULA_PRODUCT,
    FORMULA_QUOTIENT,
    FORMULA_FUSED,
    FORMULA_NEGATION,
    FORMULA_MAGNITUDE,
    FORMULA_CHOICE,
    FORMULA_LOAD,        /* of memory that never changes, named as for STEP_LOADED */
    FORMULA_URGENT_LOAD, /* the same, but it may change once the kernel goes on */
};

/* Step n is about noted value n, and comes after its inputs. */
struct note_step {
    uint32_t kind, formula, bytes, detail, component;
    uint32_t input_count, inputs; /* a list of the numbers of steps */
};

enum outlet_kind {
    OUTLET_STORE, /* at site `detail`, to the object `place` at `offset` plus `extra_bytes` */
    OUTLET_SLOT,  /* to the slot `detail`, unless `place` is 0 */
};

/* A way by which a number leaves what one notice can see. `value`, `place` and `offset` are steps.
 */
struct note_outlet {
    uint32_t kind, detail, value, place, offset, extra_bytes;
};

/* The `detail` of a SITE_TRACE. */
struct note_trace {
    uint32_t step_count, steps, outlet_count, outlets;
    uint32_t has_shuffles;
    uint32_t may_report; /* an outlet may lead to global memory */
};

#endif
