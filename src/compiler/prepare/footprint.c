#include "compiler/prepare/footprint.h"

#include "compiler/analysis/loop.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/place.h"
#include "compiler/target/machine.h"

enum {
    MAX_UNROLLED_SIZE = 40000, /* instructions */
    MAX_SLOTS = 256,
    MAX_REACH_BYTES = 1 << 16, /* from a parameter */
    TABLE_ROUNDS = 2,          /* a table may hold the index into another */
};

bool is_plain_scalar(LLVMTypeRef type)
{
    unsigned bits = ir_int_bits(type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64 || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

static bool is_table(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && ir_space(value) == SPACE_CONSTANT &&
           !LLVMIsDeclaration(value);
}

void run_with_constants(struct ir *ir, LLVMValueRef fn, const char *passes)
{
    FOR_EACH_GLOBAL(global, ir->module)
        LLVMSetGlobalConstant(global, is_table(global));
    ir_run(ir, fn, passes);
    FOR_EACH_GLOBAL(global, ir->module)
        LLVMSetGlobalConstant(global, false);
}

static bool is_arithmetic_call(LLVMValueRef call)
{
    return op_of(call) == OP_CALL || op_of(call) == OP_DIVIDE ||
           (LLVMIsAIntrinsicInst(call) &&
            ir_has_attribute(LLVMGetCalledValue(call), "speculatable"));
}

static bool has_only_plain_instructions(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAUnreachableInst(inst) || LLVMIsAFenceInst(inst) || LLVMIsAAtomicRMWInst(inst) ||
            LLVMIsAAtomicCmpXchgInst(inst) ||
            (LLVMIsACallInst(inst) && !is_arithmetic_call(inst) && !LLVMIsAMemIntrinsic(inst)))
            return false;
    return true;
}

static bool unroll(struct ir *ir, LLVMValueRef fn)
{
    ir_run(ir, fn,
           "instsimplify,simplifycfg<no-speculate-blocks>,loop(loop-rotate),instsimplify,loop-"
           "simplify");
    if (!cfg_is_reducible(fn))
        return false;
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    double size = 0;
    for (int i = 0; i < cfg.count; i++) {
        double copies = 1;
        for (int loop = cfg.blocks[i].loop; loop != NO_BLOCK; loop = cfg.blocks[loop].outer_loop) {
            uint64_t iterations = loop_estimate_iterations(&cfg, loop);
            copies *= iterations && iterations <= MAX_UNROLLED_ITERATIONS
                          ? (double)iterations
                          : (double)MAX_UNROLLED_SIZE;
        }
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            size += copies;
        if (cfg_is_header(&cfg, i))
            ir_hint_loop(ir, cfg_terminator(&cfg, cfg.blocks[i].loop_end), "llvm.loop.unroll.full",
                         0);
    }
    bool has_loops = cfg_deepest(&cfg) > 0;
    if (!has_loops || size > (double)MAX_UNROLLED_SIZE)
        return !has_loops;
    ir_run(ir, fn, "loop(loop-unroll-full),instsimplify,simplifycfg<no-speculate-blocks>");
    OWNED_CFG struct cfg unrolled = cfg_build(fn);
    return cfg_deepest(&unrolled) == 0;
}

static bool is_pinned(const struct ir *ir, LLVMValueRef load)
{
    return LLVMGetMetadata(load, ir_metadata_kind(ir, PINNED)) != NULL;
}

static void fold_tables(struct ir *ir, LLVMValueRef fn)
{
    bool has_any = false;
    FOR_EACH_INST(inst, fn) {
        if (!LLVMIsALoadInst(inst) || !is_pinned(ir, inst))
            continue;
        struct place place = place_of(ir, LLVMGetOperand(inst, 0));
        if (is_table(place.base) && place_is_valid(ir, place, ir_store_bytes(ir, LLVMTypeOf(inst)),
                                                   LLVMGetAlignment(inst))) {
            LLVMSetVolatile(inst, false);
            has_any = true;
        }
    }
    if (has_any)
        run_with_constants(ir, fn, "instsimplify");
}

static bool is_own(struct ir *ir, LLVMValueRef pointer, uint64_t bytes, unsigned alignment,
                   bool is_read)
{
    struct place place = place_of(ir, pointer);
    return (LLVMIsAAllocaInst(place.base) || (is_read && is_table(place.base))) &&
           place_is_valid(ir, place, bytes, alignment);
}

static bool is_own_copy(struct ir *ir, LLVMValueRef call)
{
    int64_t bytes;
    return ir_is_constant_int(LLVMGetOperand(call, 2), &bytes) &&
           is_own(ir, LLVMGetOperand(call, 0), (uint64_t)bytes, 1, false) &&
           (LLVMIsAMemSetInst(call) ||
            is_own(ir, LLVMGetOperand(call, 1), (uint64_t)bytes, 1, true));
}

/* A load must not follow a store that may overlap it, nor a store one through another parameter. */
static void note_order(struct footprint *footprint, const struct slot *now)
{
    ARRAY_FOR_EACH(slot, &footprint->slots)
        if (slot->store &&
            (slot->param != now->param || (now->load && slot->offset < now->offset + now->bytes &&
                                           now->offset < slot->offset + slot->bytes)))
            footprint->is_in_order = false;
}

static bool add_slot(struct footprint *footprint, struct slot now)
{
    note_order(footprint, &now);
    ARRAY_FOR_EACH(slot, &footprint->slots)
        if (slot->param == now.param && slot->offset == now.offset && slot->type == now.type) {
            slot->load = slot->load ? slot->load : now.load;
            slot->store = slot->store ? slot->store : now.store;
            /* One access cannot stand for two that are checked differently. */
            footprint->is_in_order &= slot->alignment == now.alignment;
            slot->alignment = MAX(slot->alignment, now.alignment);
            return true;
        }
    ARRAY_PUSH(&footprint->slots, now);
    return footprint->slots.count <= MAX_SLOTS;
}

static bool add_access(struct footprint *footprint, struct ir *ir, LLVMValueRef inst)
{
    bool is_load = LLVMIsALoadInst(inst);
    LLVMValueRef pointer = LLVMGetOperand(inst, !is_load);
    LLVMTypeRef type = LLVMTypeOf(is_load ? inst : LLVMGetOperand(inst, 0));
    struct place place = place_of(ir, pointer);
    struct slot slot = {.alignment = LLVMGetAlignment(inst),
                        .offset = place.offset,
                        .bytes = ir_store_bytes(ir, type),
                        .type = type,
                        .load = is_load ? inst : NULL,
                        .store = is_load ? NULL : inst};
    if ((LLVMGetVolatile(inst) && !is_pinned(ir, inst)) || LLVMGetOrdering(inst) ||
        !is_plain_scalar(ir_is_vector(type) ? LLVMGetElementType(type) : type))
        return false;
    if (!LLVMIsAArgument(place.base))
        return is_own(ir, pointer, slot.bytes, slot.alignment, is_load);
    while (LLVMGetParam(footprint->body, slot.param) != place.base)
        slot.param++;
    return !ir_is_vector(type) && place.offset < MAX_REACH_BYTES && add_slot(footprint, slot);
}

/* A pointer may only be moved on and accessed. Its bits would differ in a copy of the memory. */
static bool add_instruction(struct footprint *footprint, struct ir *ir, LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
        return add_access(footprint, ir, inst);
    if (LLVMIsAMemIntrinsic(inst))
        return is_own_copy(ir, inst);
    if (LLVMIsAGetElementPtrInst(inst) || LLVMIsAAddrSpaceCastInst(inst))
        return true;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (ir_is_pointer(operand) || constant_names_variable(operand))
            return false;
    }
    return true;
}

bool footprint_find(struct footprint *footprint, struct ir *ir, LLVMValueRef body)
{
    *footprint = (struct footprint){.body = body};
    if (!has_only_plain_instructions(body) || !unroll(ir, body))
        return false;
    for (unsigned i = 0; i < TABLE_ROUNDS; i++)
        fold_tables(ir, body);
    footprint->is_in_order = LLVMCountBasicBlocks(body) == 1;
    FOR_EACH_INST(inst, body)
        if (!add_instruction(footprint, ir, inst))
            return false;
    return true;
}

void footprint_free(struct footprint *footprint)
{
    LLVMDeleteFunction(footprint->body);
    ARRAY_FREE(&footprint->slots);
}
