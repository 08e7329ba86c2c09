/* The routine takes the function's scalar parameters and then the slots that are inputs. It returns
 * a struct of the function's result, if any, and the slots that are written. */
#include "compiler/prepare/promote_arguments.h"

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/define_undef.h"
#include "compiler/edit/instcombine.h"
#include "compiler/ir/ops.h"
#include "compiler/ir/routine.h"
#include "compiler/opt/passes.h"
#include "compiler/prepare/passes.h"
#include "compiler/prepare/place.h"

enum { MAX_BLOCKS = 500 };    /* a routine is not cut into pieces, as a longer kernel is */
enum { MAX_CALL_DEPTH = 16 }; /* any call that is left makes the function unfit */

typedef ARRAY(LLVMTypeRef) type_list;

/* A slot that only some paths write keeps its value on the others. */
static bool is_input(const struct footprint *footprint, const struct slot *slot)
{
    return slot->load || !footprint->is_in_order;
}

static LLVMValueRef declare(struct ir *ir, const struct promotion *promotion)
{
    OWNED type_list in = {0}, out = {0};
    FOR_EACH_PARAM(param, promotion->fn)
        if (!ir_is_pointer(param))
            ARRAY_PUSH(&in, LLVMTypeOf(param));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(promotion->fn));
    if (result != ir->none)
        ARRAY_PUSH(&out, result);
    ARRAY_FOR_EACH(slot, &promotion->footprint.slots) {
        if (is_input(&promotion->footprint, slot))
            ARRAY_PUSH(&in, slot->type);
        if (slot->store)
            ARRAY_PUSH(&out, slot->type);
    }
    result = LLVMStructTypeInContext(ir->context, out.items, (unsigned)out.count, false);
    LLVMValueRef routine = LLVMAddFunction(
        ir->module, "", LLVMFunctionType(result, in.items, (unsigned)in.count, false));
    ir_rename(routine, "%s.routine", ir_name(promotion->fn));
    return routine;
}

/* Gives each pointer parameter a variable to point to, and fills in the inputs. */
static void receive(struct ir *ir, const struct promotion *promotion, struct map *copies)
{
    const struct footprint *footprint = &promotion->footprint;
    unsigned next = 0;
    for (unsigned i = 0; i < LLVMCountParams(footprint->body); i++) {
        LLVMValueRef param = LLVMGetParam(footprint->body, i);
        uint64_t reach_bytes = 1;
        ARRAY_FOR_EACH(slot, &footprint->slots)
            reach_bytes = MAX(reach_bytes, slot->param == i ? slot->offset + slot->bytes : 0);
        map_put(copies, param,
                ir_is_pointer(param)
                    ? LLVMBuildPointerCast(ir->builder,
                                           ir_variable(ir, LLVMArrayType2(ir->i8, reach_bytes)),
                                           LLVMTypeOf(param), "")
                    : LLVMGetParam(promotion->routine, next++));
    }
    ARRAY_FOR_EACH(slot, &footprint->slots)
        if (is_input(footprint, slot))
            ir_store(ir, LLVMGetParam(promotion->routine, next++),
                     ir_offset(ir, map_get(copies, LLVMGetParam(footprint->body, slot->param)),
                               ir_i64(ir, slot->offset)));
}

static void give_back(struct ir *ir, const struct promotion *promotion, const struct map *copies,
                      LLVMValueRef end)
{
    const struct footprint *footprint = &promotion->footprint;
    LLVMValueRef result =
        LLVMConstNull(LLVMGetReturnType(LLVMGlobalGetValueType(promotion->routine)));
    unsigned next = 0;
    ir_before(ir, end);
    if (ir_operand_count(end))
        result = ir_with_component(ir, result, next++, LLVMGetOperand(end, 0));
    ARRAY_FOR_EACH(slot, &footprint->slots)
        if (slot->store) {
            LLVMValueRef variable = map_get(copies, LLVMGetParam(footprint->body, slot->param));
            result = ir_with_component(
                ir, result, next++,
                ir_load(ir, slot->type, ir_offset(ir, variable, ir_i64(ir, slot->offset))));
        }
    ir_replace(end, LLVMBuildRet(ir->builder, result));
}

static void define(struct unit *unit, const struct promotion *promotion)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef fn = promotion->routine, body = promotion->footprint.body;
    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(ir->context, fn, "start");
    OWNED struct map copies = {0};
    ir_at_end_without_line(ir, start);
    receive(ir, promotion, &copies);
    clone_function(ir, fn, body, &copies);
    ir_at_end(ir, start);
    LLVMBuildBr(ir->builder, map_get(&copies, LLVMGetEntryBasicBlock(body)));
    FOR_EACH_INST(inst, fn) {
        LLVMInstructionSetDebugLoc(inst, NULL);
        LLVMSetMetadata(inst, ir_metadata_kind(ir, "llvm.loop"), NULL);
        if (LLVMIsALoadInst(inst))
            LLVMSetVolatile(inst, false);
        if (LLVMIsAReturnInst(inst))
            give_back(ir, promotion, &copies, inst);
    }
    run_with_constants(ir, fn, "simplifycfg<no-speculate-blocks>,sroa");
    define_undef_in(unit, fn);
    settle_rounding_in(unit, fn);
    run_with_constants(ir, fn, "early-cse,sccp,simplifycfg");
    convert_switches_in(unit, fn);
    instcombine_run(unit, fn, "reassociate,adce");
    instcombine_run(unit, fn, INSTCOMBINE_TIDY ",mergereturn");
    define_undef_in(unit, fn);
}

/* Whether the vectoriser can widen all of it. That rules out any memory. */
static bool is_all_arithmetic(const struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn) {
        LLVMTypeRef type = LLVMTypeOf(inst);
        for (unsigned c = 0; c < ir_component_count(type); c++)
            if (!is_plain_scalar(ir_component_type(type, c)) &&
                ir_int_bits(ir_component_type(type, c)) - 1 >= 64)
                return false;
        if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst) ||
            (LLVMIsACallInst(inst) && type == ir->none))
            return false;
    }
    return true;
}

static struct place slot_place(const struct ir *ir, LLVMValueRef call, const struct slot *slot)
{
    struct place place = place_of(ir, LLVMGetOperand(call, slot->param));
    return (struct place){place.base, place.offset + slot->offset};
}

/* Whether each slot is a valid place in a private variable, and none that is written can be reached
 * through another parameter. Nothing can then tell in what order they are accessed, or whether.
 * With `are_params_private`, the caller's own parameters count as separate variables. */
static bool has_private_slots(const struct ir *ir, const struct footprint *footprint,
                              LLVMValueRef call, bool are_params_private)
{
    OWNED struct place *places = alloc_array(footprint->slots.count, sizeof *places);
    bool is_fit = true;
    for (size_t i = 0; is_fit && i < footprint->slots.count; i++) {
        const struct slot *slot = &footprint->slots.items[i];
        places[i] = slot_place(ir, call, slot);
        is_fit = LLVMIsAAllocaInst(places[i].base)
                     ? place_is_valid(ir, places[i], slot->bytes, slot->alignment)
                     : are_params_private && LLVMIsAArgument(places[i].base);
        for (size_t k = 0; is_fit && k < i; k++) {
            const struct slot *other = &footprint->slots.items[k];
            is_fit = other->param == slot->param || (!other->store && !slot->store) ||
                     places[k].base != places[i].base ||
                     places[k].offset + other->bytes <= places[i].offset ||
                     places[i].offset + slot->bytes <= places[k].offset;
        }
    }
    return is_fit;
}

/* Builds a copy of one of the body's accesses, which is reported at its own line. */
static LLVMValueRef copy_access(struct ir *ir, LLVMValueRef access, LLVMValueRef call,
                                LLVMValueRef pointer)
{
    LLVMValueRef copy = ir_insert(ir, LLVMInstructionClone(access));
    LLVMSetOperand(copy, !LLVMIsALoadInst(copy), pointer);
    LLVMMetadataRef own = LLVMInstructionGetDebugLoc(access),
                    location = LLVMInstructionGetDebugLoc(call);
    if (own && location)
        location = LLVMDIBuilderCreateDebugLocation(ir->context, LLVMDILocationGetLine(own),
                                                    LLVMDILocationGetColumn(own),
                                                    LLVMDILocationGetScope(own), location);
    LLVMInstructionSetDebugLoc(copy, location);
    return copy;
}

static LLVMValueRef point_at(struct ir *ir, LLVMValueRef call, const struct slot *slot)
{
    return ir_offset(ir, LLVMGetOperand(call, slot->param), ir_i64(ir, slot->offset));
}

static void replace_call(struct ir *ir, const struct promotion *promotion, LLVMValueRef call)
{
    OWNED value_list args = {0};
    ir_before(ir, call);
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (!ir_is_pointer(LLVMGetOperand(call, i)))
            ARRAY_PUSH(&args, LLVMGetOperand(call, i));
    ARRAY_FOR_EACH(slot, &promotion->footprint.slots) {
        if (slot->load)
            ARRAY_PUSH(&args, copy_access(ir, slot->load, call, point_at(ir, call, slot)));
        else if (is_input(&promotion->footprint, slot))
            ARRAY_PUSH(&args, ir_load(ir, slot->type, point_at(ir, call, slot)));
    }
    LLVMValueRef results = ir_call(ir, promotion->routine, args.items, (unsigned)args.count);
    LLVMSetInstructionCallConv(results, op_convention(OP_CALL));
    unsigned next = 0;
    LLVMValueRef own = LLVMTypeOf(call) == ir->none ? NULL : ir_component(ir, results, next++);
    ARRAY_FOR_EACH(slot, &promotion->footprint.slots)
        if (slot->store) {
            LLVMValueRef value = ir_component(ir, results, next++);
            LLVMSetOperand(copy_access(ir, slot->store, call, point_at(ir, call, slot)), 0, value);
        }
    ir_replace(call, own);
}

static bool can_replace(const struct ir *ir, const struct promotion *promotion, LLVMValueRef call,
                        bool are_params_private)
{
    return LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(promotion->fn) &&
           (promotion->footprint.is_in_order ||
            has_private_slots(ir, &promotion->footprint, call, are_params_private));
}

size_t promotion_apply(struct unit *unit, const struct promotion *promotion)
{
    size_t left = 0;
    FOR_EACH_INST(inst, unit->fn) {
        if (!LLVMIsACallInst(inst) || LLVMGetCalledValue(inst) != promotion->fn)
            continue;
        if (can_replace(&unit->ir, promotion, inst, false))
            replace_call(&unit->ir, promotion, inst);
        else
            left++;
    }
    return left;
}

/* Makes a routine's body call other routines. Returns whether that has taken its parameters for
 * separate private variables, which its own calls must then make true. */
static bool call_routines(struct ir *ir, LLVMValueRef body, const struct map *promotions)
{
    bool needs_private_params = false;
    FOR_EACH_INST(inst, body) {
        const struct promotion *callee =
            LLVMIsACallInst(inst) ? map_get(promotions, LLVMGetCalledValue(inst)) : NULL;
        if (callee && can_replace(ir, callee, inst, true)) {
            needs_private_params |= !callee->footprint.is_in_order;
            replace_call(ir, callee, inst);
        }
    }
    return needs_private_params;
}

static bool mark_calls(struct ir *ir, LLVMValueRef fn, const struct map *promotions)
{
    bool has_any = false;
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef called = LLVMIsACallInst(inst) ? LLVMGetCalledValue(inst) : NULL;
        if (!LLVMIsAFunction(called) || LLVMIsDeclaration(called) || op_of(inst) != OP_NONE ||
            map_get(promotions, called))
            continue;
        ir_add_attribute(ir, inst, "alwaysinline", 0);
        has_any = true;
    }
    return has_any;
}

static LLVMValueRef copy_flattened(struct unit *unit, LLVMValueRef fn, const struct map *promotions)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef copy = LLVMAddFunction(ir->module, "", LLVMGlobalGetValueType(fn));
    ir_add_attribute(ir, copy, "null_pointer_is_valid", 0);
    ir_at_end_without_line(ir, LLVMAppendBasicBlockInContext(ir->context, copy, ""));
    OWNED value_list args = {0};
    FOR_EACH_PARAM(param, copy)
        ARRAY_PUSH(&args, param);
    LLVMValueRef call = ir_call(ir, fn, args.items, (unsigned)args.count);
    LLVMBuildRet(ir->builder, LLVMTypeOf(call) == ir->none ? NULL : call);
    for (unsigned depth = 0; depth < MAX_CALL_DEPTH && mark_calls(ir, copy, promotions); depth++)
        ir_run(ir, NULL, "always-inline");
    FOR_EACH_INST(inst, copy)
        if (ir_is_intrinsic(inst, "llvm.lifetime"))
            LLVMInstructionEraseFromParent(inst);
    ir_run(ir, copy, "mem2reg");
    define_undef_in(unit, copy);
    return copy;
}

static bool has_plain_type(const struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_PARAM(param, fn)
        if (ir_is_pointer(param) ? param_by_value_type(param) != NULL
                                 : !is_plain_scalar(LLVMTypeOf(param)))
            return false;
    LLVMTypeRef type = LLVMGlobalGetValueType(fn), result = LLVMGetReturnType(type);
    return !LLVMIsFunctionVarArg(type) && (result == ir->none || is_plain_scalar(result));
}

static bool make_routine(struct unit *unit, struct promotion *promotion)
{
    LLVMValueRef routine = promotion->routine = declare(&unit->ir, promotion);
    define(unit, promotion);
    unsigned results = ir_component_count(LLVMGetReturnType(LLVMGlobalGetValueType(routine)));
    if (!results || LLVMCountBasicBlocks(routine) > MAX_BLOCKS ||
        !is_all_arithmetic(&unit->ir, routine) ||
        !routine_is_worth_calling(routine, routine_size(routine))) {
        LLVMDeleteFunction(routine);
        return false;
    }
    routine_mark(routine);
    routine_remember_size(routine);
    routine_make_operation(&unit->ir, routine);
    return true;
}

struct promotion *promotion_create(struct unit *unit, LLVMValueRef fn, const struct map *promotions)
{
    if (!has_plain_type(&unit->ir, fn))
        return NULL;
    struct promotion own = {.fn = fn};
    LLVMValueRef body = copy_flattened(unit, fn, promotions);
    bool needs_private_params = call_routines(&unit->ir, body, promotions);
    bool is_fit = footprint_find(&own.footprint, &unit->ir, body);
    own.footprint.is_in_order &= !needs_private_params;
    if (is_fit && make_routine(unit, &own))
        return alloc_copy(&own, sizeof own);
    footprint_free(&own.footprint);
    return NULL;
}

void promotion_destroy(struct promotion *promotion)
{
    LLVMSetLinkage(promotion->routine, LLVMInternalLinkage);
    footprint_free(&promotion->footprint);
    free(promotion);
}
