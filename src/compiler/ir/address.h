/* The arithmetic and the sizes behind the source's pointers. */
#ifndef BELAY_COMPILER_IR_ADDRESS_H
#define BELAY_COMPILER_IR_ADDRESS_H

#include "compiler/ir/ir.h"

struct gep_term {
    LLVMValueRef index; /* signed */
    uint64_t stride_bytes;
};

/* What a GEP, instruction or constant, adds to its pointer: `constant` plus each index times its
 * stride. The caller declares it OWNED. */
struct gep_sum {
    ARRAY(struct gep_term) terms;
    uint64_t constant;
};

struct gep_sum gep_decompose(const struct ir *ir, LLVMValueRef gep);
bool gep_is_constant(const struct ir *ir, LLVMValueRef gep, uint64_t *offset);

/* The type of the struct that a parameter passes by value, or NULL for any other value. */
LLVMTypeRef param_by_value_type(LLVMValueRef value);
/* What a pointer parameter promises of the alignment of its target; 1 if nothing. */
unsigned param_target_alignment(LLVMValueRef param);
/* The size of an alloca, a global or such a parameter. */
uint64_t variable_bytes(const struct ir *ir, LLVMValueRef variable);

/* Whether a value is a constant that is made from the address of a global variable. */
bool constant_names_variable(LLVMValueRef value);

/* How many low bits of an integer are certainly zero, going by the few instructions that made it.
 */
unsigned known_zeros(LLVMValueRef value);

#endif
