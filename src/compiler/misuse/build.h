/* Building the two operations that the passes of this folder share. */
#ifndef BELAY_COMPILER_MISUSE_BUILD_H
#define BELAY_COMPILER_MISUSE_BUILD_H

#include "compiler/ir/ops.h"
#include "program/misuse.h"

static inline bool unit_looks_for(const struct unit *unit, enum kind kind)
{
    return unit->variant.misuses.kinds & KIND_BIT(kind);
}

/* Whether copies are followed at any cost. Doing so can make a kernel several times slower. */
static inline bool unit_follows_all_copies(const struct unit *unit)
{
    return unit_has(unit, VARIANT_RACES) || unit->is_unoptimised;
}

/* A mark takes what a built-in was given past inlining. Its pointer becomes a handle and an offset
 * along with all others. Each sort says what its operands are, which have 64 bits. */
enum mark {
    MARK_NONE,
    MARK_IMAGE,   /* an enum pixel_use */
    MARK_SAMPLER, /* the same. The sampler's bits are its offset. */
    MARK_MEMBER, /* of an array in a struct. Its result is its pointer, until the kernel is flat. */
    MARK_SOURCE, /* of a copy: how many bytes in a row it reads, and the pointer's space */
    MARK_COPY,   /* the same for its target, its MARK_SOURCE and the event that it was given.
                    Its result is its own event. */
    MARK_WAIT,   /* how many events there are at the pointer */
    MARK_WAITED, /* one event. This and the next have no pointer. */
    MARK_WAITED_ALL,
};

enum { MARK_HANDLE, MARK_OFFSET, MARK_SORT, MARK_OPERAND, MARK_OPERAND_COUNT = 4 };
enum { COPY_BYTES = MARK_OPERAND, COPY_SPACE, COPY_SOURCE, COPY_EVENT };
/* The last is the size of the numbers that the array is made of; 0 if it has structs. */
enum { MEMBER_LENGTH = MARK_OPERAND, MEMBER_ELEMENT_BYTES, MEMBER_NUMBER_BYTES };

/* The pointer and any of the operands may be NULL. */
LLVMValueRef mark_build(struct unit *unit, enum mark sort, LLVMValueRef pointer,
                        const LLVMValueRef operands[MARK_OPERAND_COUNT]);
enum mark mark_of(LLVMValueRef value);

/* Builds a report for the line of `inst`, unless the condition is known to be false. NULL stands
 * for true, and for a value of 0. */
void misuse_build(struct unit *unit, LLVMValueRef inst, struct abi_misuse misuse,
                  LLVMValueRef condition, LLVMValueRef value);

/* Builds the number of a handle's object, an i64. It is a constant if the object is known. */
LLVMValueRef handle_build_number(struct unit *unit, LLVMValueRef handle);

/* Builds the reports for a use of the argument with that index, which happens if `condition`. */
void misuse_build_for_argument(struct unit *unit, LLVMValueRef inst, unsigned arg,
                               LLVMValueRef condition, enum site_kind kind);

#endif
