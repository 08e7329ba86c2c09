#include "compiler/suspect/flows.h"

#include "compiler/analysis/cfg.h"

unsigned flows_in_value(const struct flows *flows, LLVMValueRef value)
{
    return (unsigned)(uintptr_t)map_get(&flows->sizes, value);
}

/* What is stored anywhere else is reported there, and is data from then on. */
static bool may_be_scratch(const struct unit *unit, const struct access *access)
{
    enum space space = access_space(unit, access);
    return space != SPACE_GLOBAL && space != SPACE_CONSTANT;
}

bool access_is_to_scratch(const struct unit *unit, const struct access *access)
{
    return may_be_scratch(unit, access) && access_space(unit, access) != SPACE_GENERIC;
}

unsigned flows_in_memory(const struct flows *flows, const struct access *access)
{
    const struct object *object = unit_object(flows->unit, access->handle);
    if (!may_be_scratch(flows->unit, access) || (object && object->is_shadow))
        return 0;
    return object ? flows_in_value(flows, access->handle) | flows->loose_sizes
                  : flows->stored_sizes;
}

bool access_stores_value(const struct access *access)
{
    return access->op == OP_STORE ||
           (access->op == OP_ATOMIC && !atomic_is_arithmetic(access->atomic));
}

bool is_real_arithmetic(LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    if (!ir_real_bits(type) || LLVMIsABitCastInst(inst) ||
        !(LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || ir_opcode(inst) == LLVMFNeg ||
          LLVMIsAIntrinsicInst(inst) || op_of(inst) == OP_CALL))
        return false;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMTypeRef operand = LLVMTypeOf(LLVMGetOperand(inst, i));
        if (!ir_real_bits(operand) || ir_component_count(operand) != ir_component_count(type))
            return false;
    }
    return true;
}

/* The sizes that an instruction gets by moving the bits of its operands. */
static unsigned sizes_moved(const struct flows *flows, LLVMValueRef inst)
{
    unsigned first = 0, count = 1, sizes = 0;
    switch (ir_opcode(inst)) {
    case LLVMSelect:
        first = 1;
        count = 2;
        break;
    case LLVMPHI:
        count = ir_operand_count(inst);
        break;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        count = 2;
        break;
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMShl:
    case LLVMLShr:
    case LLVMExtractElement:
        break;
    default:
        count = op_of(inst) == OP_SHUFFLE || op_of(inst) == OP_OPAQUE;
    }
    for (unsigned i = first; i < first + count; i++)
        sizes |= flows_in_value(flows, LLVMGetOperand(inst, i));
    return sizes;
}

static unsigned sizes_of(const struct flows *flows, LLVMValueRef inst)
{
    struct access access;
    if (op_of(inst) == OP_MADE)
        return ir_real_bits(LLVMTypeOf(inst));
    if (access_read(inst, &access))
        return access.op == OP_STORE ? 0 : flows_in_memory(flows, &access);
    if (!is_real_arithmetic(inst))
        return sizes_moved(flows, inst);
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (flows_in_value(flows, LLVMGetOperand(inst, i)))
            return ir_real_bits(LLVMTypeOf(inst));
    return 0;
}

static bool add_sizes(struct flows *flows, LLVMValueRef value, unsigned sizes)
{
    unsigned old = flows_in_value(flows, value);
    return sizes & ~old && map_put(&flows->sizes, value, (void *)(uintptr_t)(old | sizes));
}

static bool follow_store(struct flows *flows, LLVMValueRef inst)
{
    struct access access;
    if (!access_read(inst, &access) || !access_stores_value(&access) ||
        !may_be_scratch(flows->unit, &access))
        return false;
    unsigned sizes = flows_in_value(flows, access.value);
    flows->stored_sizes |= sizes;
    if (!unit_object(flows->unit, access.handle))
        flows->loose_sizes |= sizes;
    return add_sizes(flows, unit_object(flows->unit, access.handle) ? access.handle : inst, sizes);
}

struct flows flows_find(const struct unit *unit)
{
    struct flows flows = {.unit = unit};
    OWNED value_list all = cfg_list_instructions(unit->fn);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        ARRAY_FOR_EACH(inst, &all) {
            has_grown |= follow_store(&flows, *inst);
            has_grown |= add_sizes(&flows, *inst, sizes_of(&flows, *inst));
        }
    }
    return flows;
}

void flows_free(struct flows *flows)
{
    map_free(&flows->sizes);
}
