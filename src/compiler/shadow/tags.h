/* Building and converting the tags of program/abi.h, which say what of a value is uninitialised.
 *
 * They come in two forms. A value that is only moved around has `bytes`: integers of its own shape,
 * with a tag for each byte. A result of arithmetic has a `taint`: an i32 for each component, which
 * is 0 or tells where the first uninitialised operand came from and was used. */
#ifndef BELAY_COMPILER_SHADOW_TAGS_H
#define BELAY_COMPILER_SHADOW_TAGS_H

#include "compiler/ir/unit.h"

/* Larger private arrays are not followed: each work-item would have to mark all of one. */
enum { MAX_SHADOW_PRIVATE_BYTES = 64 << 10 };

/* Whether it is a number or a vector of them, and so can have a taint; and whether bytes too. */
bool taint_fits(LLVMTypeRef type);
bool tags_fit(const struct ir *ir, LLVMTypeRef type);
LLVMTypeRef taint_type(const struct ir *ir, LLVMTypeRef type);
LLVMTypeRef bytes_type(const struct ir *ir, LLVMTypeRef type);

/* Bytes of `type` that all hold `tag`, an integer. */
LLVMValueRef bytes_filled(struct ir *ir, LLVMTypeRef type, LLVMValueRef tag);
LLVMValueRef bytes_of_taint(struct ir *ir, LLVMValueRef taint, LLVMTypeRef type);
/* 0xff for each byte that is uninitialised. */
LLVMValueRef bytes_mask(struct ir *ir, LLVMValueRef bytes);
/* As a buffer keeps them: TAG_UNKNOWN where they are uninitialised and not computed. */
LLVMValueRef bytes_for_buffer(struct ir *ir, LLVMValueRef bytes);

/* The taint that bytes give to arithmetic at `site`. */
LLVMValueRef taint_of_bytes(struct ir *ir, LLVMValueRef bytes, unsigned site);
/* The taint that they carry from earlier arithmetic. */
LLVMValueRef taint_within(struct ir *ir, LLVMValueRef bytes);
LLVMValueRef taint_either(struct ir *ir, LLVMValueRef one, LLVMValueRef other);
/* As a taint of `type`. If the shapes differ, each component is tainted by all. */
LLVMValueRef taint_reshape(struct ir *ir, LLVMValueRef taint, LLVMTypeRef type);

#endif
