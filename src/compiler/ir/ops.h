/* The compiler's own operations. They stand in the IR as calls of functions named "belay.*", which
 * LLVM optimises around but cannot see into, until native/ gives them their meaning. */
#ifndef BELAY_COMPILER_IR_OPS_H
#define BELAY_COMPILER_IR_OPS_H

#include "compiler/ir/unit.h"
#include "program/query.h"

/* `lanes` is always an i64 with a bit for each lane on whose behalf the operation runs. */
enum op {
    OP_NONE,
    /* Accesses: (handle, offset, site, flags, lanes[, value[, expected]]). */
    OP_LOAD,
    OP_VOLATILE_LOAD,
    OP_STORE,
    OP_ATOMIC,
    OP_ADDRESS,      /* (handle, lanes): where the object starts, as an i64 */
    OP_FIND,         /* (address): the handle of the object there */
    OP_SPACE,        /* (handle) */
    OP_IMAGE_INFO,   /* (handle, field) */
    OP_IMAGE_FAULT,  /* (handle, site, lanes, x, y, z) */
    OP_PRINT,        /* (site, lanes, format address, arguments address, size) */
    OP_ARG,          /* (offset in the values) */
    OP_QUERY,        /* (what, dim) */
    OP_OPAQUE,       /* (value): the value, which LLVM must not see through */
    OP_DIVIDE,       /* (dividend, divisor, LLVMOpcode): never traps */
    OP_CALL,         /* (its arguments): of a routine, see routine.h */
    OP_BARRIER,      /* (site, fence flags) */
    OP_LANE_BARRIER, /* (fence flags) */
    OP_BALLOT,       /* (i1) */
    OP_SHUFFLE,      /* (value, lane) */
    OP_POLL,         /* (site, lanes) */
    OP_SPIN,         /* (site, lanes): an iteration of an idle loop; with site 0, its start */
    OP_FACT,         /* (number, value): a question for an analysis */
    OP_FEW,          /* (count): whether no more lanes than that are active */
    OP_ALONE,        /* (i1): the value, which ends a loop run lane by lane */
    /* Of checks/encode_pointers.c. */
    OP_ENCODE,            /* (handle, offset): the i64 that stands for a pointer in memory */
    OP_DECODE_NUMBER,     /* (i64): its object's number */
    OP_DECODE_OFFSET,     /* (i64) */
    OP_DECODE_SET_OFFSET, /* (i64): the same, but ABI_UNSET_OFFSET if the number is 0 */
    OP_NUMBERED,          /* (number): the start of that object */
    /* Of misuse/. */
    OP_MARK,   /* see misuse/build.h */
    OP_MISUSE, /* (site, lanes, i1, value): HOST_MISUSE, if the condition holds */
    /* Of shadow/. The first is also in a vendor's kernels, where it is zero. */
    OP_UNSET,   /* (variable): what it holds before it is given a value */
    OP_ENTER,   /* (call_kind, value): this and the next two are of shadow/calls.h */
    OP_LEAVE,   /* (call_kind) */
    OP_PIXEL,   /* (colour): the colour */
    OP_SUSPECT, /* (site, lanes, taint): HOST_SUSPECT, unless the taint is 0 */
    OP_WATCH,   /* (handle, offset, site, lanes, excused, value or events or an i1): HOST_WATCH */
    OP_SYNC,    /* (lanes, events): HOST_SYNC */
    /* Of suspect/. */
    OP_MADE,   /* (result, site, its operands): the result of an operation of the program's */
    OP_PAINT,  /* (colour): it is about to be written to an image */
    OP_NOTICE, /* (site, lanes, row, mute, may be due, is due, values): see program/notes.h */
    /* Between regions. A slot holds a value that is the same in the whole group. */
    OP_CARRIED,  /* (slot) */
    OP_CARRY,    /* (slot, value) */
    OP_CONTINUE, /* (region) */
    /* Made by the vectoriser. */
    OP_BASE,      /* (handle): a pointer to the object; if it is private, in the first block */
    OP_FIELD,     /* (handle, offset): a member of its abi_bounds */
    OP_SETTING,   /* (offset): a member of the abi_frame, as it was on entry */
    OP_FRAME,     /* (): a pointer to the abi_frame */
    OP_TRANSFER,  /* (site, handle, lanes): see native/transfer.c */
    OP_PARAMETER, /* (index): of a routine that is being widened */
    OP_RESULT,    /* (value): what that routine returns */
    OP_COUNT
};

enum { MISUSE_SITE, MISUSE_LANES, MISUSE_CONDITION, MISUSE_VALUE };
enum { WATCH_HANDLE, WATCH_OFFSET, WATCH_SITE, WATCH_LANES, WATCH_IS_EXCUSED, WATCH_VALUE };
enum { MADE_RESULT, MADE_SITE, MADE_OPERANDS };
/* The second condition is exact, and is computed only if the first holds in some lane. The first
 * may be a real, which then holds if it is not finite. */
enum {
    NOTICE_SITE,
    NOTICE_LANES,
    NOTICE_ROW,
    NOTICE_MUTE,
    NOTICE_MAY_BE_DUE,
    NOTICE_IS_DUE,
    NOTICE_VALUES
};
enum { SUSPECT_SITE, SUSPECT_LANES, SUSPECT_TAINT };

static inline bool op_watches_value(LLVMValueRef watch)
{
    return ir_int_bits(LLVMTypeOf(LLVMGetOperand(watch, WATCH_VALUE))) != 1;
}

/* Queries of the compiler's own, after those of enum query. */
enum {
    QUERY_ITEM_INDEX = QUERY_SUB_GROUP_ID + 1, /* in the group, along the lanes' dimension first */
    QUERY_ITEMS_LEFT,                          /* in this row, from lane 0 on */
    QUERY_PRIVATE_OFFSET,                      /* of this vector's private block from the first */
};

/* For a call of one of builtins/primitives.h, its name without "__belay_"; for any other value "".
 */
const char *primitive_name(LLVMValueRef value);

enum op op_of(LLVMValueRef value);
/* What an OP_UNSET gives is zero in the end. */
static inline bool op_is_zero(LLVMValueRef value)
{
    return LLVMIsNull(value) || op_of(value) == OP_UNSET;
}

unsigned op_convention(enum op op); /* the calling convention by which op_of() knows it */
bool op_is_access(enum op op);
bool op_is_pure(enum op op);
int op_lanes_operand(enum op op);                         /* -1 if it has none */
void op_set_lanes(LLVMValueRef inst, LLVMValueRef lanes); /* if it has that operand */
LLVMValueRef op_build(struct unit *unit, enum op op, LLVMTypeRef result, LLVMValueRef *args,
                      unsigned count);
/* For an operation whose operands vary in number and type. */
LLVMValueRef op_build_variadic(struct unit *unit, enum op op, LLVMTypeRef result,
                               LLVMValueRef *args, unsigned count);
LLVMValueRef op_build_query(struct unit *unit, unsigned what, unsigned dim, LLVMTypeRef type);
uint64_t op_constant(LLVMValueRef call, unsigned operand);
/* Has a branch take its condition through an OP_OPAQUE or an OP_ALONE. */
void op_wrap_condition(struct unit *unit, enum op op, LLVMValueRef branch);
void op_remove_opaque(LLVMValueRef fn, LLVMTypeRef type); /* each OP_OPAQUE of that type */
bool handle_is_only_accessed(LLVMValueRef handle); /* as opposed to chosen, or made an address */
/* Builds LLVM's own instruction before an OP_DIVIDE whose divisor is harmless; else returns NULL.
 */
LLVMValueRef op_restore_division(struct ir *ir, LLVMValueRef division);

/* An encoded pointer is its object's number, shifted up, plus its signed offset. So null is 0. */
enum { ENCODED_OFFSET_BITS = 48, ENCODED_MAX_OBJECTS = 1 << (64 - ENCODED_OFFSET_BITS) };
/* Builds the arithmetic of one of the OP_DECODE operations. */
LLVMValueRef op_decode(struct ir *ir, enum op op, LLVMValueRef word);

enum access_flag {
    ACCESS_UNCHECKED = 1 << 0, /* proved in bounds, trusted, or checks are off */
    ACCESS_ALIGNED = 1 << 1,   /* the offset is known to be a multiple of the alignment */
    ACCESS_VOLATILE = 1 << 2,
    ACCESS_RACY = 1 << 3, /* a plain load that analysis/racing.h has found */
    ACCESS_ATOMIC = 1 << 5,
    ACCESS_ACQUIRES = 1 << 6,
    ACCESS_RELEASES = 1 << 7,
};

/* What an OP_ATOMIC does is an LLVMAtomicRMWBinOp or this. */
enum { ATOMIC_COMPARE_EXCHANGE = 255 };

/* What an LLVMAtomicRMWBinOp on integers makes of `old`, for scalars or vectors. NULL for an
 * exchange and any other that is not plain arithmetic. */
LLVMValueRef atomic_apply(struct ir *ir, unsigned atomic, LLVMValueRef old, LLVMValueRef operand);
bool atomic_is_arithmetic(unsigned atomic);

struct access {
    enum op op;
    LLVMValueRef handle, offset, lanes;
    LLVMValueRef value, expected; /* or NULL */
    LLVMTypeRef type;
    unsigned site;
    unsigned flags; /* enum access_flag */
    unsigned alignment;
    enum space space; /* that the source's pointer had */
    unsigned atomic;
};

bool access_read(LLVMValueRef inst, struct access *access); /* false if it is no access */
/* Also true of the atomics that OpenCL C 1 programs use for want of an atomic load. */
bool access_only_reads(const struct access *access);
LLVMValueRef access_build(struct unit *unit, const struct access *access);
/* The part of a vector's access that is to one component. Builds its offset and its value. */
struct access access_component(struct ir *ir, const struct access *whole, unsigned index);
void access_add_flags(struct unit *unit, LLVMValueRef inst, unsigned flags);
/* What it accesses or, if only the run can tell, an object with the same size and layout. NULL if
 * there is none. */
struct object *access_object(const struct unit *unit, const struct access *access);
enum space access_space(const struct unit *unit, const struct access *access); /* as far as known */
void access_set_family(struct unit *unit, LLVMValueRef inst, unsigned object);
/* Whether it is at a constant offset, aligned and within a static object. */
bool access_is_constant_within(const struct unit *unit, const struct access *access,
                               const struct object *object);
/* Whether the host may judge it against another object than that of its handle. */
bool access_is_looked_up(const struct unit *unit, const struct access *access);
/* Whether each work-item may have a copy of its own of what it accesses. */
bool access_may_be_private(const struct unit *unit, const struct access *access);
/* A new site that tells the host this access's place, type and alignment. */
unsigned access_add_site(struct unit *unit, const struct access *access);

#endif
