/* Notes how the kernel fills each buffer, so that the host can tell gaps that are meant from those
 * that are not when the program reads it back (launch/readback.h). Needs: bound objects, no copies,
 * unoptimised loops. Changes: objects only. */
#include "compiler/analysis/origins.h"
#include "compiler/ir/ops.h"
#include "compiler/shadow/passes.h"

enum { MAX_VISITS = 256, MAX_DOMINATORS = 64 }; /* so that the time stays linear */

struct describer {
    struct unit *unit;
    struct cfg cfg;
    struct origins origins;
};

/* What a value is computed from. */
struct sources {
    struct map seen;
    bool has_data;  /* from memory, other than a setting that is the same for all */
    bool has_count; /* any number from a buffer */
    bool has_index; /* an id or a loop's counter */
};

static bool is_in_buffer(const struct describer *pass, LLVMValueRef pointer)
{
    const struct object *object =
        unit_object(pass->unit, origins_get(&pass->origins, pointer).root);
    return !object || object->home != HOME_VALUES;
}

static bool is_fixed_place(LLVMValueRef pointer)
{
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (unsigned i = 1; i < ir_operand_count(pointer); i++)
            if (!LLVMIsAConstant(LLVMGetOperand(pointer, i)))
                return false;
    return !LLVMIsAInstruction(pointer) &&
           (ir_space(pointer) == SPACE_GLOBAL || ir_space(pointer) == SPACE_CONSTANT);
}

/* As `n` is after `if (hit) n++`, where only some of the ways bring a step. */
static bool is_stepped_at_times(LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef stepped = LLVMGetIncomingValue(phi, i);
        if (ir_opcode(stepped) != LLVMAdd && ir_opcode(stepped) != LLVMGetElementPtr)
            continue;
        for (unsigned k = 0; k < LLVMCountIncoming(phi); k++)
            if (LLVMGetOperand(stepped, 0) == LLVMGetIncomingValue(phi, k))
                return true;
    }
    return false;
}

static void trace(const struct describer *pass, LLVMValueRef value, struct sources *sources)
{
    if (!LLVMIsAInstruction(value) || !map_add(&sources->seen, value))
        return;
    enum op op = op_of(value);
    if (LLVMIsALoadInst(value)) {
        LLVMValueRef pointer = LLVMGetOperand(value, 0);
        sources->has_count |= is_in_buffer(pass, pointer);
        sources->has_data |= is_in_buffer(pass, pointer) && !is_fixed_place(pointer);
    } else if (LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value) || op == OP_BALLOT ||
               (LLVMIsAPHINode(value) && is_stepped_at_times(value)) ||
               sources->seen.count > MAX_VISITS) {
        sources->has_data = sources->has_count = true;
    } else {
        sources->has_index |=
            LLVMIsAPHINode(value) || (op == OP_QUERY && op_constant(value, 0) <= QUERY_GROUP_ID);
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            trace(pass, LLVMGetOperand(value, i), sources);
    }
}

static struct sources sources_of(const struct describer *pass, LLVMValueRef value)
{
    struct sources sources = {0};
    trace(pass, value, &sources);
    map_free(&sources.seen);
    return sources;
}

/* As `i < *count` and `k < lengths[i]` do. */
static bool compares_index_with_count(const struct describer *pass, LLVMValueRef branch)
{
    LLVMValueRef test = ir_is_conditional(branch) ? LLVMGetCondition(branch) : NULL;
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) <= LLVMIntNE)
        return false;
    struct sources left = sources_of(pass, LLVMGetOperand(test, 0)),
                   right = sources_of(pass, LLVMGetOperand(test, 1));
    return left.has_count != right.has_count && (left.has_count ? right : left).has_index;
}

/* Whether the data decide where a store goes, or how far a run of them does. */
static bool fills_list(const struct describer *pass, LLVMValueRef store)
{
    const struct cfg *cfg = &pass->cfg;
    if (sources_of(pass, LLVMGetOperand(store, 1)).has_data)
        return true;
    int block = cfg_block_of(cfg, store);
    for (int i = 0; block > 0 && i < MAX_DOMINATORS; i++) {
        const struct cfg_block *own = &cfg->blocks[block];
        block = own->dominator;
        bool is_after_loop =
            cfg_is_header(cfg, block) && !cfg_is_in_loop(cfg, block, (int)(own - cfg->blocks));
        if (own->preds.count == 1 && !is_after_loop &&
            compares_index_with_count(pass, cfg_terminator(cfg, block)))
            return true;
    }
    return false;
}

/* 0 unless the type, or that of its elements, may have padding. */
static uint64_t padded_bytes(const struct ir *ir, LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
                   (ir_is_vector(type) && LLVMGetVectorSize(type) == 3)
               ? LLVMABISizeOfType(LLVMGetModuleDataLayout(ir->module), type)
               : 0;
}

/* A pointer that may lead to several objects speaks for all. */
static void note(struct describer *pass, LLVMValueRef pointer, uint64_t element_bytes,
                 unsigned filling)
{
    struct unit *unit = pass->unit;
    const struct object *known = unit_object(unit, origins_get(&pass->origins, pointer).root);
    ARRAY_FOR_EACH(object, &unit->objects)
        if (!known || object == known) {
            object->element_bytes = MAX(object->element_bytes, element_bytes);
            object->filling |= filling;
        }
}

static bool may_be_global(LLVMValueRef pointer)
{
    return ir_is_pointer(pointer) &&
           (ir_space(pointer) == SPACE_GLOBAL || ir_space(pointer) == SPACE_GENERIC);
}

static bool may_be_output(const struct describer *pass, LLVMValueRef pointer)
{
    const struct object *known = unit_object(pass->unit, origins_get(&pass->origins, pointer).root);
    return may_be_global(pointer) && (!known || known->home == HOME_CALLER);
}

void pass_describe_outputs(struct unit *unit)
{
    struct describer pass = {.unit = unit, .cfg = cfg_build(unit->fn)};
    OWNED value_list instructions = cfg_list_instructions(unit->fn);
    origins_find(&pass.origins, unit, &instructions);
    ARRAY_FOR_EACH(each, &instructions) {
        LLVMValueRef inst = *each;
        if (LLVMIsAGetElementPtrInst(inst) && may_be_output(&pass, inst))
            note(&pass, inst, padded_bytes(&unit->ir, LLVMGetGEPSourceElementType(inst)), 0);
        else if (LLVMIsAStoreInst(inst) && may_be_output(&pass, LLVMGetOperand(inst, 1)))
            note(&pass, LLVMGetOperand(inst, 1), 0,
                 (fills_list(&pass, inst) ? FILLS_LIST : 0U) |
                     (LLVMIsALoadInst(LLVMGetOperand(inst, 0)) ? FILLS_WITH_COPIES : 0U));
    }
    map_free_with_values(&pass.origins.by_inst);
    cfg_free(&pass.cfg);
}
