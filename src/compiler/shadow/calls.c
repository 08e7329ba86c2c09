#include "compiler/shadow/calls.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"

/* Sets of Clang's numbers for memory_order and memory_scope. */
enum {
    ACQUIRING_ORDERS = 1 << 2 | 1 << 4 | 1 << 5,
    RELEASING_ORDERS = 1 << 3 | 1 << 4 | 1 << 5,
    NARROW_SCOPES = 1 << 0 | 1 << 1 | 1 << 4,
};

static bool is_builtin(LLVMValueRef inst, const char *prefix)
{
    const char *name = ir_callee_name(inst);
    return !strncmp(name, "_Z", 2) &&
           !strncmp(name + 2 + strspn(name + 2, "0123456789"), prefix, strlen(prefix));
}

/* `event` if the number is in the set, and else 0. */
static LLVMValueRef event_if(struct ir *ir, LLVMValueRef number, unsigned set, unsigned event)
{
    LLVMValueRef bit =
        ir_binary(ir, LLVMLShr, ir_i32(ir, set), ir_binary_int(ir, LLVMAnd, number, 7));
    return ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMAnd, bit, 1), event);
}

/* The last arguments are the orders and maybe the scope. */
static LLVMValueRef events_of(struct ir *ir, LLVMValueRef call)
{
    unsigned index = ir_operand_count(call);
    LLVMValueRef events = ir_i32(ir, 0);
    if (strstr(ir_callee_name(call), "memory_scope"))
        events = event_if(ir, LLVMGetOperand(call, --index), NARROW_SCOPES, SYNC_NARROW);
    for (int i = 0; i <= is_builtin(call, "atomic_compare_exchange"); i++) {
        LLVMValueRef order = LLVMGetOperand(call, --index);
        events = ir_binary(ir, LLVMOr, events, event_if(ir, order, ACQUIRING_ORDERS, SYNC_ACQUIRE));
        events = ir_binary(ir, LLVMOr, events, event_if(ir, order, RELEASING_ORDERS, SYNC_RELEASE));
    }
    return events;
}

static void surround(struct unit *unit, LLVMValueRef call, enum call_kind kind, LLVMValueRef value)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef args[] = {ir_i32(ir, kind), value};
    op_build(unit, OP_ENTER, ir->none, args, 2);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(call));
    op_build(unit, OP_LEAVE, ir->none, args, 1);
}

static void mark_pixel(struct unit *unit, LLVMValueRef call)
{
    LLVMValueRef none = LLVMConstNull(LLVMTypeOf(call));
    LLVMPositionBuilderBefore(unit->ir.builder, LLVMGetNextInstruction(call));
    LLVMValueRef pixel = op_build(unit, OP_PIXEL, LLVMTypeOf(call), &none, 1);
    LLVMReplaceAllUsesWith(call, pixel);
    LLVMSetOperand(pixel, 0, call);
}

/* A program's own overload may have such a name and any arguments. */
void calls_mark(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    const char *name = ir_callee_name(inst);
    if (!*name || !ir_operand_count(inst) || LLVMGetSubprogram(LLVMGetCalledValue(inst)))
        return;
    ir_before(ir, inst);
    bool follows_pixels = unit_has(unit, VARIANT_UNINITIALIZED);
    if (unit_has(unit, VARIANT_RACES) && is_builtin(inst, "atomic_") &&
        strstr(name, "memory_order"))
        surround(unit, inst, CALL_ORDERED, events_of(ir, inst));
    else if (unit_has(unit, VARIANT_RACES) && is_builtin(inst, "async_work_group_"))
        surround(unit, inst, CALL_COPY, ir_i32(ir, 0));
    else if (follows_pixels && is_builtin(inst, "write_image"))
        surround(unit, inst, CALL_WRITE_IMAGE, LLVMGetOperand(inst, ir_operand_count(inst) - 1));
    else if (follows_pixels && is_builtin(inst, "read_image"))
        mark_pixel(unit, inst);
}

static bool is_marker(LLVMValueRef inst, enum op op, enum call_kind kind)
{
    return op_of(inst) == op && op_constant(inst, 0) == kind;
}

struct map calls_find(const struct unit *unit, enum call_kind kind)
{
    struct map found = {0};
    OWNED struct map leaves = {0};
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_LEAVE)
            map_add(&leaves, inst);
    FOR_EACH_INST(inst, unit->fn)
        if (is_marker(inst, OP_ENTER, kind))
            cfg_mark_reached(LLVMGetNextInstruction(inst), &leaves, &found, inst);
    return found;
}

LLVMValueRef call_value(LLVMValueRef enter)
{
    return LLVMGetOperand(enter, 1);
}

void calls_unmark(struct unit *unit, enum call_kind kind)
{
    FOR_EACH_INST(inst, unit->fn)
        if (is_marker(inst, OP_ENTER, kind) || is_marker(inst, OP_LEAVE, kind))
            LLVMInstructionEraseFromParent(inst);
}
