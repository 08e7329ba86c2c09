/* Short forms of what every pass does with LLVM's C API. */
#ifndef BELAY_COMPILER_IR_IR_H
#define BELAY_COMPILER_IR_IR_H

#include <stdbool.h>
#include <stdint.h>

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "base/array.h"
#include "base/macros.h"
#include "program/abi.h"

/* The walks over blocks and instructions allow the current one to be erased. */
#define FOR_EACH_FUNCTION(fn, module)                                                              \
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; (fn) = LLVMGetNextFunction(fn))
#define FOR_EACH_GLOBAL(global, module)                                                            \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;                                 \
         (global) = LLVMGetNextGlobal(global))
#define FOR_EACH_BLOCK(block, fn)                                                                  \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(fn), block##_next;                       \
         (block) && (block##_next = LLVMGetNextBasicBlock(block), true); (block) = block##_next)
#define FOR_EACH_INST_IN(inst, block)                                                              \
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block), inst##_next;                          \
         (inst) && (inst##_next = LLVMGetNextInstruction(inst), true); (inst) = inst##_next)
#define FOR_EACH_INST(inst, fn)                                                                    \
    for (LLVMValueRef inst = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(fn)), inst##_next;     \
         (inst) && (inst##_next = ir_following(inst), true); (inst) = inst##_next)
#define FOR_EACH_PARAM(param, fn)                                                                  \
    for (LLVMValueRef param = LLVMGetFirstParam(fn); param; (param) = LLVMGetNextParam(param))
#define FOR_EACH_PHI(phi, block)                                                                   \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                   \
         (phi) = LLVMGetNextInstruction(phi))
#define FOR_EACH_USE(use, value)                                                                   \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; (use) = LLVMGetNextUse(use))

enum { MAX_COMPONENTS = 16 }; /* of OpenCL's longest vector */

typedef ARRAY(LLVMValueRef) value_list;
typedef ARRAY(LLVMBasicBlockRef) block_list;
typedef ARRAY(int) int_list;

struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine; /* NULL until the module is given its CPU */
    LLVMTypeRef none, i1, i8, i32, i64, ptr;
};

struct ir ir_open(LLVMModuleRef module);
void ir_close(struct ir *ir);

/* Runs LLVM's own passes, named as for `opt`, on one function or (NULL) on the module. */
void ir_run(struct ir *ir, LLVMValueRef fn, const char *passes);

/* Reading */

/* Of an instruction or a constant expression; 0 for any other value. */
LLVMOpcode ir_opcode(LLVMValueRef value);
LLVMValueRef ir_following(LLVMValueRef inst); /* the next instruction in its function, or NULL */
const char *ir_name(LLVMValueRef value);
const char *ir_callee_name(LLVMValueRef value);               /* "" unless it is a direct call */
bool ir_is_intrinsic(LLVMValueRef value, const char *name);   /* a call of any of its overloads */
bool ir_is_constant_int(LLVMValueRef value, int64_t *number); /* sign-extended */
LLVMIntPredicate ir_signed_predicate(LLVMIntPredicate predicate);
bool ir_is_sum(LLVMValueRef value);     /* an add, or an or of disjoint bits */
bool ir_is_division(LLVMOpcode opcode); /* of integers, for the quotient or the remainder */
bool ir_is_harmless_divisor(LLVMValueRef value); /* a constant without a 0 or a -1 */
bool ir_has_one_use(LLVMValueRef value);
bool ir_is_conditional(LLVMValueRef inst); /* a branch with two ways */
bool ir_is_choice(LLVMValueRef value);     /* a phi or a select */
/* What `value` may be a copy of, through phis, selects and freezes. The caller frees the list. */
value_list ir_list_options(LLVMValueRef value);
unsigned ir_attribute_kind(const char *name);
unsigned ir_metadata_kind(const struct ir *ir, const char *name);
bool ir_is_pointer(LLVMValueRef value);
enum space ir_space(LLVMValueRef pointer);
bool ir_is_vector(LLVMTypeRef type);
unsigned ir_int_bits(LLVMTypeRef type);  /* 0 unless it is a scalar integer */
unsigned ir_real_bits(LLVMTypeRef type); /* of a real or each of a vector's; else 0 */
uint64_t ir_store_bytes(const struct ir *ir, LLVMTypeRef type);
unsigned ir_operand_count(LLVMValueRef inst); /* of a call, without the callee */
LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);
unsigned ir_trailing_zeros(uint64_t number); /* 64 for zero */

/* The components of a value are a vector's elements, a struct's members, or the scalar itself. */
unsigned ir_component_count(LLVMTypeRef type);
LLVMTypeRef ir_component_type(LLVMTypeRef type, unsigned index);
LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned index); /* of a struct, array or vector */

/* Building. Where a type is a vector, constants are splats. */

LLVMValueRef ir_int(LLVMTypeRef type, int64_t number);
LLVMValueRef ir_i32(const struct ir *ir, uint64_t number);
LLVMValueRef ir_i64(const struct ir *ir, uint64_t number);

/* Puts the builder before `inst`, with its source location. */
void ir_before(struct ir *ir, LLVMValueRef inst);
/* The first instruction that may have a new one before it and come after `inst`. */
LLVMValueRef ir_point_after(LLVMValueRef inst);
LLVMValueRef ir_after_phis(LLVMBasicBlockRef block); /* its first other instruction */
void ir_at_end(struct ir *ir, LLVMBasicBlockRef block);
/* The same, for code that belongs to no line of the source. */
void ir_at_end_without_line(struct ir *ir, LLVMBasicBlockRef block);
LLVMBasicBlockRef ir_here(const struct ir *ir);
/* Ends the builder's block, which it returns, with a jump to `target`, and goes on in `next`. */
LLVMBasicBlockRef ir_jump(struct ir *ir, LLVMBasicBlockRef target, LLVMBasicBlockRef next);
LLVMBasicBlockRef ir_new_block(struct ir *ir, const char *name); /* after the builder's block */
LLVMValueRef ir_variable(struct ir *ir, LLVMTypeRef type); /* an alloca in the builder's function */
LLVMValueRef ir_get(struct ir *ir, LLVMValueRef variable);
void ir_set(struct ir *ir, LLVMValueRef variable, LLVMValueRef value);

LLVMValueRef ir_binary(struct ir *ir, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right);
LLVMValueRef ir_binary_int(struct ir *ir, LLVMOpcode opcode, LLVMValueRef left, int64_t right);
LLVMValueRef ir_compare(struct ir *ir, LLVMIntPredicate predicate, LLVMValueRef left,
                        LLVMValueRef right);
LLVMValueRef ir_compare_int(struct ir *ir, LLVMIntPredicate predicate, LLVMValueRef left,
                            int64_t right);
LLVMValueRef ir_compare_real(struct ir *ir, LLVMRealPredicate predicate, LLVMValueRef left,
                             double right);
LLVMValueRef ir_select(struct ir *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);
LLVMValueRef ir_at_most(struct ir *ir, LLVMValueRef value, int64_t cap); /* unsigned */
LLVMValueRef ir_both(struct ir *ir, LLVMValueRef one,
                     LLVMValueRef other); /* NULL stands for true */
LLVMValueRef ir_resize(struct ir *ir, LLVMValueRef value, LLVMTypeRef type); /* zext or trunc */
/* The same vector, of whole words, which the code generator cannot see through. */
LLVMValueRef ir_fence(struct ir *ir, LLVMValueRef vector);
LLVMValueRef ir_offset(struct ir *ir, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef ir_load(struct ir *ir, LLVMTypeRef type, LLVMValueRef pointer); /* of any alignment */
LLVMValueRef ir_store(struct ir *ir, LLVMValueRef value, LLVMValueRef pointer);
LLVMValueRef ir_component(struct ir *ir, LLVMValueRef value, unsigned index);
LLVMValueRef ir_with_component(struct ir *ir, LLVMValueRef value, unsigned index,
                               LLVMValueRef part);
LLVMValueRef ir_splat(struct ir *ir, LLVMTypeRef type, LLVMValueRef component);
void ir_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);
LLVMValueRef ir_join(struct ir *ir, LLVMValueRef one, LLVMBasicBlockRef one_block,
                     LLVMValueRef other, LLVMBasicBlockRef other_block);
/* Of a branch or a select. A scalar select then becomes a branch, and its result need not wait. */
void ir_mark_usually_true(struct ir *ir, LLVMValueRef choice);
/* The way that a branch seldom takes, by its weights; NULL if it has none such. */
LLVMBasicBlockRef ir_rare_successor(const struct ir *ir, LLVMValueRef terminator);
/* A conditional branch that nearly always goes to `usual`. */
void ir_branch_usually(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef usual,
                       LLVMBasicBlockRef rare);

LLVMValueRef ir_call(struct ir *ir, LLVMValueRef fn, LLVMValueRef *args, unsigned count);
/* Calls an intrinsic whose only overloaded type is that of its first argument. */
LLVMValueRef ir_intrinsic(struct ir *ir, const char *name, LLVMValueRef *args, unsigned count);
/* Declares the overload of an intrinsic for `types`. */
LLVMValueRef ir_declare_intrinsic(struct ir *ir, const char *name, LLVMTypeRef *types,
                                  unsigned count);
void ir_set_metadata(struct ir *ir, LLVMValueRef inst, const char *kind, LLVMMetadataRef node);
/* Replaces the hints on the loop that `latch_branch` closes by one, whose value is `number` unless
 * 0. */
void ir_hint_loop(struct ir *ir, LLVMValueRef latch_branch, const char *hint, unsigned number);
bool ir_has_loop_hint(const struct ir *ir, LLVMValueRef latch_branch,
                      const char *hint); /* only that */
void ir_add_attribute(struct ir *ir, LLVMValueRef fn, const char *name, uint64_t value);
void ir_add_text_attribute(LLVMValueRef fn, const char *name, const char *value);
bool ir_has_attribute(LLVMValueRef fn, const char *name); /* of either sort */
void ir_remove_attribute(LLVMValueRef fn, const char *name);

/* Editing */

void ir_replace(LLVMValueRef inst, LLVMValueRef value); /* and erases `inst` */
/* Inserts at the builder an instruction that is in no block. It keeps its name and location. */
LLVMValueRef ir_insert(struct ir *ir, LLVMValueRef inst);
void ir_move_here(struct ir *ir, LLVMValueRef inst); /* the same, for one that is in a block */
__attribute__((format(printf, 2, 3))) void ir_rename(LLVMValueRef value, const char *format, ...);
/* Moves all that precedes `inst` in its block to a new block, which takes over the predecessors,
 * and leaves the builder at the end of that block for the caller to terminate. Returns the block of
 * `inst`. Splitting one block many times, from the top down, takes linear time. */
LLVMBasicBlockRef ir_split_before(struct ir *ir, LLVMValueRef inst);
/* Appends the blocks of `from` to `to`, and deletes `from`. */
void ir_move_blocks(LLVMValueRef from, LLVMValueRef to);
/* Removes the flags with which an integer instruction or a GEP could give poison. */
void ir_drop_poison_flags(LLVMValueRef inst);

#endif
