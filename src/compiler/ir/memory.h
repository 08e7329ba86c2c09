/* Building the addresses and limits of objects, for the scalar and the vector path alike. */
#ifndef BELAY_COMPILER_IR_MEMORY_H
#define BELAY_COMPILER_IR_MEMORY_H

#include <stddef.h>

#include "compiler/ir/ops.h"

#define MEMORY_FIELD(unit, handle, member)                                                         \
    memory_field(unit, handle, offsetof(struct abi_bounds, member))
#define MEMORY_IN_FRAME(unit, member) memory_in_frame(unit, offsetof(struct abi_frame, member))

LLVMValueRef memory_field(struct unit *unit, LLVMValueRef handle, size_t offset); /* an i64 */
LLVMValueRef memory_in_frame(struct unit *unit, size_t offset);                   /* a pointer */
LLVMValueRef memory_base(struct unit *unit, const struct access *access);

/* An i64 below which lies every offset at which the access may cover `span_bytes` unaided. */
LLVMValueRef memory_limit(struct unit *unit, const struct access *access, uint64_t span_bytes);
/* Whether the host is sure to judge a store by its handle and bounds alone, and then an i1 that is
 * false exactly if it drops the store. That is NULL if the store is not checked. */
bool memory_can_foresee(const struct unit *unit, const struct access *store);
LLVMValueRef memory_is_made(struct unit *unit, const struct access *store);
/* Builds, just before such a store, what a load would then get: its value, or zero if it is
 * dropped. */
LLVMValueRef memory_value_after(struct unit *unit, LLVMValueRef store);
/* Takes the check from an access that is known to be valid, and from memory_value_after() it. */
void memory_mark_valid(struct unit *unit, LLVMValueRef inst);
/* Whether an offset, or each of a vector of them, suits the access. NULL if that is known. */
LLVMValueRef memory_is_aligned(struct unit *unit, const struct access *access, LLVMValueRef offset);

/* The members of one of the frame's abi_range, each an i64. */
struct found_range {
    LLVMValueRef start, bytes, object;
};

struct found_range memory_found_range(struct unit *unit, LLVMValueRef index);

void memory_prefetch(struct ir *ir, LLVMValueRef address);

/* An offset of the form `bias + scale * index`, where the index has at most 32 bits. */
struct indexed {
    LLVMValueRef index;
    bool is_signed;
    int64_t scale, bias;
    bool may_be_negative;
};

bool memory_is_indexed(LLVMValueRef offset, struct indexed *form);
/* That form if its index is an i32, and otherwise the offset itself as the index. */
struct indexed memory_index_of(const struct ir *ir, LLVMValueRef offset);
/* In `(p + 2)[i]` a negative index is valid. Moves the bias into `index`, an i32 or a vector of
 * them that stands for the form's own, so that the result is valid only from 0 up. */
LLVMValueRef memory_absorb_bias(struct ir *ir, struct indexed *form, LLVMValueRef index);
/* As access_add_site(), for a host that is given the index instead of the offset. */
unsigned memory_add_site(struct unit *unit, const struct access *access, struct indexed form);
/* An i32 below which lies each index whose offset is below `limit`, and that is at most `cap`. */
LLVMValueRef memory_index_limit(struct ir *ir, struct indexed form, LLVMValueRef limit,
                                int64_t cap);

/* Where lane 0 has the byte at `offset` of an object, which may be NULL. Also takes vectors. */
LLVMValueRef memory_spread(struct unit *unit, const struct object *object, LLVMValueRef offset);

#endif
