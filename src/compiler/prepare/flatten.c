/* Inlines everything but routines into the kernel, and drops the rest of the program. OpenCL has no
 * recursion and no function pointers, so afterwards every pointer's origin can be followed within
 * one function. Needs: Clang's IR, with the library linked. Keeps: every access to memory but to
 * plain variables. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/edit/define_undef.h"
#include "compiler/edit/ssa.h"
#include "compiler/ir/address.h"
#include "compiler/ir/linkage.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/footprint.h"
#include "compiler/prepare/inline.h"
#include "compiler/prepare/passes.h"

/* LLVM names a copy of a struct parameter by appending a number. Reports cut a name at its first
 * dot, so with one at the end they show the source's name.
 */
static void end_names_with_dot(LLVMValueRef fn)
{
    FOR_EACH_PARAM(param, fn)
        if (param_by_value_type(param))
            ir_rename(param, "%s.", ir_name(param));
}

/* Of the library's functions, only vloadn and its kin read what the program chooses. */
static bool has_programs_loads(const struct unit *unit, LLVMValueRef fn)
{
    return !unit_is_library(unit, fn) || strstr(ir_name(fn), "vload");
}

/* A load whose value goes unused can still be out of bounds. It is volatile while LLVM tidies up,
 * unless it may be of a plain variable, which is to become a value. */
static void pin_load(struct ir *ir, LLVMValueRef inst)
{
    if (!LLVMIsALoadInst(inst) || LLVMGetVolatile(inst))
        return;
    LLVMValueRef pointer = LLVMGetOperand(inst, 0);
    if (ir_space(pointer) == SPACE_PRIVATE && !LLVMIsAGetElementPtrInst(pointer))
        return;
    LLVMSetVolatile(inst, true);
    ir_set_metadata(ir, inst, PINNED, LLVMMDNodeInContext2(ir->context, NULL, 0));
}

static void unpin_loads(struct ir *ir, LLVMValueRef fn)
{
    unsigned kind = ir_metadata_kind(ir, PINNED);
    FOR_EACH_INST(inst, fn)
        if (LLVMGetMetadata(inst, kind)) {
            LLVMSetVolatile(inst, false);
            LLVMSetMetadata(inst, kind, NULL);
        }
}

static void prepare_function(struct unit *unit, LLVMValueRef fn)
{
    end_names_with_dot(fn);
    ir_remove_attribute(fn, "noinline");
    ir_remove_attribute(fn, "alwaysinline");
    ir_remove_attribute(fn, "optnone");
    ir_remove_attribute(fn, "mustprogress");
    ir_add_attribute(&unit->ir, fn, "null_pointer_is_valid", 0);
    LLVMSetLinkage(fn, fn == unit->fn ? LLVMExternalLinkage : LLVMInternalLinkage);
    bool pins_loads = has_programs_loads(unit, fn);
    FOR_EACH_INST(inst, fn) {
        if (pins_loads)
            pin_load(&unit->ir, inst);
        if (LLVMIsACallInst(inst))
            ir_remove_attribute(inst, "noinline");
    }
}

/* Hints, among them a promise that a wrong program could use to talk its way out of a check. */
static bool is_hint(LLVMValueRef inst)
{
    static const char *const hints[] = {
        "llvm.assume",         "llvm.lifetime",
        "llvm.prefetch",       "llvm.experimental.noalias.scope.decl",
        "llvm.var.annotation", "llvm.trap",
        "llvm.debugtrap"};
    for (size_t i = 0; i < COUNT(hints); i++)
        if (ir_is_intrinsic(inst, hints[i]))
            return true;
    return false;
}

/* Gives LLVM back the divisions whose divisors inlining has made constant. False if there are none.
 */
static bool restore_divisions(struct ir *ir, LLVMValueRef fn)
{
    bool has_any = false;
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef plain = op_of(inst) == OP_DIVIDE ? op_restore_division(ir, inst) : NULL;
        if (plain)
            ir_replace(inst, plain);
        has_any |= plain != NULL;
    }
    return has_any;
}

static void simplify(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    FOR_EACH_INST(inst, unit->fn)
        if (is_hint(inst))
            LLVMInstructionEraseFromParent(inst);
    ssa_promote_if_large(ir, unit->fn);
    ir_run(ir, unit->fn, "mem2reg");
    pass_define_undef(unit);
    ir_run(ir, unit->fn, "instsimplify");
    if (restore_divisions(ir, unit->fn))
        ir_run(ir, unit->fn, "instsimplify");
}

/* Clang writes a null pointer as a cast from another address space, through which LLVM cannot fold
 * a load. Every `struct s = {0}` with a pointer in it is copied from such a constant. */
static LLVMValueRef with_plain_nulls(LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (ir_opcode(constant) == LLVMAddrSpaceCast && LLVMIsNull(LLVMGetOperand(constant, 0)))
        return LLVMConstNull(type);
    if (!LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant))
        return constant;
    unsigned count = ir_operand_count(constant);
    OWNED LLVMValueRef *members = alloc_array(count, sizeof *members);
    for (unsigned i = 0; i < count; i++)
        members[i] = with_plain_nulls(LLVMGetOperand(constant, i));
    constant = LLVMIsAConstantStruct(constant)
                   ? LLVMConstNamedStruct(type, members, count)
                   : LLVMConstArray2(LLVMGetElementType(type), members, count);
    return constant;
}

void pass_flatten(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    static const char *const lists[] = {"llvm.used", "llvm.compiler.used",
                                        "llvm.global.annotations"};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (LLVMGetNamedGlobal(ir->module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(ir->module, lists[i]));
    linkage_choose(ir->module);
    FOR_EACH_FUNCTION(fn, ir->module)
        if (!LLVMIsDeclaration(fn))
            prepare_function(unit, fn);
    ir_run(ir, NULL, "globaldce");

    /* The inliner folds a load from a constant, even one that is out of bounds. */
    OWNED value_list constants = {0};
    FOR_EACH_GLOBAL(global, ir->module)
        if (LLVMIsGlobalConstant(global)) {
            LLVMSetGlobalConstant(global, false);
            if (!LLVMIsDeclaration(global))
                LLVMSetInitializer(global, with_plain_nulls(LLVMGetInitializer(global)));
            ARRAY_PUSH(&constants, global);
        }
    FOR_EACH_FUNCTION(fn, ir->module)
        ssa_promote_if_large(ir, fn);
    ir_run(ir, NULL, "function(lower-expect,mem2reg)");
    FOR_EACH_FUNCTION(fn, ir->module)
        if (!LLVMIsDeclaration(fn))
            define_undef_in(unit, fn);
    inline_calls(unit);
    ir_run(ir, unit->fn, "lower-constant-intrinsics,unreachableblockelim");
    simplify(unit);
    unpin_loads(ir, unit->fn);
    ARRAY_FOR_EACH(global, &constants)
        LLVMSetGlobalConstant(*global, true);
    ir_run(ir, NULL, "globaldce");
}
