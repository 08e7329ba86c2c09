/* Writes a checked kernel as OpenCL C.
 *
 * Each scalar in a value, its leaves, gets a variable of its own. Integers are kept unsigned, with
 * zeros above their width, so the vendor's compiler finds no overflow to reason from. A half is
 * kept as its bits, and a handle as its object's number. Strings live as long as the job. */
#ifndef BELAY_COMPILER_PORTABLE_WRITER_H
#define BELAY_COMPILER_PORTABLE_WRITER_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"
#include "compiler/portable/mangled.h"
#include "program/portable.h"

/* The variables in which a work-item keeps its faults until it ends: see notes.c. */
enum { READ_SLOTS = 4, WARNING_SLOTS = 1, MISUSE_SLOTS = 4, FATAL_SLOTS = 2 };
enum {
    FIRST_MISUSE_SLOT = READ_SLOTS + WARNING_SLOTS,
    FIRST_FATAL_SLOT = FIRST_MISUSE_SLOT + MISUSE_SLOTS,
    SLOT_COUNT = FIRST_FATAL_SLOT + FATAL_SLOTS
};

/* That a check passes, which the host may prove for a launch: see program/proof/sketch.h. */
struct claim {
    LLVMValueRef inst, position; /* the access, and its offset or its coordinates */
    enum claim_kind { CLAIM_INSIDE, CLAIM_ALIGNED, CLAIM_COORDINATE, CLAIM_UNREACHED } kind;
    unsigned object;
    unsigned bytes;                /* of the access, or of its alignment */
    unsigned component, dimension; /* of the coordinates, and of the image */
    size_t earlier;                /* the access's claim before this one, from 1; or 0 */
};

struct writer {
    struct unit *unit;
    uint32_t flags;               /* enum portable_flag */
    LLVMTypeRef *parameter_types; /* as they were before the checks */
    const char *refusal;          /* why the kernel cannot be written, if it cannot */
    ARRAY(unsigned) kept_objects; /* program-scope variables, whose addresses the launch gives */
    bool uses_addresses;
    const char *gap; /* what the written kernel does not check, if anything */

    struct text types, variables, body;
    struct map leaves;  /* by value: an array of expressions */
    struct map inboxes; /* by phi: the variables that its predecessors write to */
    struct map cleared; /* by access that a test ahead of its loop has passed: its pointer */
    unsigned variable_count;
    unsigned *alignments; /* by object: the most that an access needs */
    ARRAY(struct portable_site) sites;
    ARRAY(struct portable_limit) limits;
    ARRAY(unsigned) site_slots;
    unsigned slot_uses[SLOT_COUNT];
    ARRAY(struct claim) claims;
    struct map latest_claims; /* by access, counting from 1 */
    bool needs_allocations;   /* their handles follow those of the objects */
    bool has_lasting_check;   /* one that no claim stands for */
};

/* values.c */

void writer_refuse(struct writer *writer, const char *reason);
void writer_line(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

unsigned leaf_count(LLVMTypeRef type);
LLVMTypeRef leaf_type(LLVMTypeRef type, unsigned index);
unsigned leaf_bits(const struct writer *writer, LLVMTypeRef leaf);
const char *leaf_type_name(struct writer *writer, LLVMTypeRef leaf);

/* The expression for one leaf of a constant, or of an instruction that has been written. */
const char *leaf_of(struct writer *writer, LLVMValueRef value, unsigned index);
/* The expressions for an instruction's leaves, to be filled in. Any left NULL become variables. */
const char **leaves_of(struct writer *writer, LLVMValueRef inst);
void leaf_assign(struct writer *writer, LLVMValueRef inst, unsigned index, const char *expression);
/* A phi has a second variable, since those of a block take their values all at once. */
const char *phi_inbox(struct writer *writer, LLVMValueRef phi, unsigned index);

/* The OpenCL C type that holds all of a scalar or a vector, or NULL if there is none. */
const char *whole_type_name(struct writer *writer, LLVMTypeRef type);
/* `value` as a `component`, or a vector of them. */
const char *whole_of(struct writer *writer, LLVMValueRef value, const char *component);
/* Sets the leaves of `inst`, from `first` on, to the components of the variable `whole`. */
void whole_assign(struct writer *writer, LLVMValueRef inst, unsigned first, LLVMTypeRef type,
                  const char *whole);

/* arithmetic.c and shuffle.c: each is false if the instruction is not of its kind. */
bool write_arithmetic(struct writer *writer, LLVMValueRef inst);
bool write_shuffle(struct writer *writer, LLVMValueRef inst);

/* calls.c */
void write_call(struct writer *writer, LLVMValueRef call);
/* Declares what the work-item functions need in a piece of a launch. */
void write_place_in_launch(struct writer *writer);
const char *writer_linear_id(const struct writer *writer); /* see struct portable_place */

/* limits.c */

/* An access is in bounds if its position, an offset or an index, is below its limit. */
struct reach {
    LLVMValueRef position;
    struct portable_limit limit;
};

struct reach reach_of(const struct writer *writer, const struct access *access, unsigned number);
/* False unless `inst` is an access to a known object, and not one proved to be within it. */
bool reach_read(const struct writer *writer, LLVMValueRef inst, struct reach *reach);
const char *reach_limit(struct writer *writer, const struct reach *reach);

/* notes.c */

/* Notes a fault if `condition` holds. `position` is a uint if the site has an index, else a ulong.
 */
void write_note(struct writer *writer, const struct portable_site *site, const char *condition,
                const char *position);
void write_misuse(struct writer *writer, LLVMValueRef call); /* of an OP_MISUSE */
/* Each gives a constant expression, which is true in a build for which the claim is proved. */
const char *claim_spell(struct writer *writer, struct claim claim);
const char *claim_inside(struct writer *writer, LLVMValueRef inst, unsigned object);

/* images.c */

/* Checks the coordinates of a call that reads or writes a pixel. It declares `ok`, which says
 * whether to make the call, and `place`, the coordinates for it. Returns the number of the
 * parameter that has them, or 0 if there is nothing to check. */
unsigned write_image_check(struct writer *writer, LLVMValueRef call,
                           const struct signature *signature);
/* Which of the width, the height and the depth a component of a call's result is. False unless the
 * call asks for such. */
bool image_read_extent_query(const struct signature *signature, unsigned component,
                             unsigned *dimension);

/* sketch.c. The sketch stays empty if the kernel is too tangled. */
void sketch_draw(const struct writer *writer, struct sketch *sketch);

/* access.c. An atomic function of the vendor's is `statement`, in which `p` points to a `pointee`.
 */
void write_access(struct writer *writer, LLVMValueRef inst);
void write_atomic(struct writer *writer, LLVMValueRef stand_in, const char *pointee,
                  const char *statement);

/* objects.c. Object N is the array or the pointer oN. */
bool object_is_declared(const struct writer *writer, unsigned number);
const char *object_space_name(const struct writer *writer, unsigned number);
const char *object_size(const struct writer *writer, unsigned number);
/* `offset`, counted from the object's start rather than from where its argument points. */
const char *object_offset(const struct writer *writer, unsigned number, const char *offset);
/* The value of a constant that is made from variables' addresses. */
uint64_t constant_address(struct writer *writer, LLVMValueRef constant);
/* All that precedes the kernel's own variables. */
void write_declarations(struct writer *writer, struct text *source);

/* function.c */
void write_source(struct writer *writer, struct text *source);

/* loops.c */

unsigned orders_of_predicate(LLVMIntPredicate predicate); /* of enum sketch_order */

struct walk {
    LLVMValueRef access;
    const char *pointer; /* the variable that follows it through the loop */
};

struct quick_loop {
    int latch;
    unsigned length;  /* in instructions */
    const char *span; /* the value of the uint `span`, which the test uses */
    struct text test;
    struct text proofs;         /* that no access needs the test */
    struct text start, advance; /* statements that set the pointers, and move them on */
    ARRAY(struct walk) walks;
};

/* The texts are for the moment when the header's phis are about to take their first values. There
 * are no walks if the loop is not of a kind that can be tested ahead. */
void quick_loop_find(struct writer *writer, const struct cfg *cfg, int header,
                     struct quick_loop *loop);
void quick_loop_free(struct quick_loop *loop);

/* prelude.c */

/* Only what `body` uses, since some drivers take long over each function. */
void prelude_write(const char *body, struct text *source);

#endif
