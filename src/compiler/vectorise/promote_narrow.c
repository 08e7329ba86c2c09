/* Keeps chars and shorts in 32-bit lanes where that costs less. Narrow lanes fill fewer registers,
 * but each change of size takes shuffles, and a pixel is often unpacked only to be converted to an
 * int or a float. Narrow values that feed one another form a web, which is promoted as a whole or
 * not at all. The bits above a promoted value's own are unspecified. Needs: widened regions. Keeps:
 * the control-flow graph. */
#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/passes.h"

struct member {
    struct member *leader; /* of its web, or one nearer to that; NULL in the leader */
    double saving;         /* by promotion: in the end, the leader has that of the web */
    LLVMValueRef promoted;
};

struct promoter {
    struct unit *unit;
    struct ir *ir;
    LLVMTypeRef wide;
    struct map members; /* by instruction */
};

static unsigned lane_bits(const struct promoter *promoter, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_vector(type) && LLVMGetVectorSize(type) == LLVMGetVectorSize(promoter->wide)
               ? ir_int_bits(LLVMGetElementType(type))
               : 0;
}

static bool is_narrow(const struct promoter *promoter, LLVMValueRef value)
{
    return lane_bits(promoter, value) == 8 || lane_bits(promoter, value) == 16;
}

/* What an instruction needs in the high bits of its promoted operands. */
enum need { NEED_NARROW, NEED_ANY, NEED_ZEROS, NEED_SIGN };

static const char *extreme_name(LLVMValueRef inst)
{
    static const char *const names[] = {"llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax"};
    for (size_t i = 0; LLVMIsAIntrinsicInst(inst) && i < COUNT(names); i++)
        if (ir_is_intrinsic(inst, names[i]))
            return names[i];
    return NULL;
}

static enum need need_of(LLVMValueRef inst)
{
    static const enum need needs[] = {
        [LLVMAdd] = NEED_ANY,      [LLVMSub] = NEED_ANY,    [LLVMMul] = NEED_ANY,
        [LLVMAnd] = NEED_ANY,      [LLVMOr] = NEED_ANY,     [LLVMXor] = NEED_ANY,
        [LLVMSelect] = NEED_ANY,   [LLVMPHI] = NEED_ANY,    [LLVMFreeze] = NEED_ANY,
        [LLVMTrunc] = NEED_ANY,    [LLVMShl] = NEED_ZEROS,  [LLVMLShr] = NEED_ZEROS,
        [LLVMUDiv] = NEED_ZEROS,   [LLVMURem] = NEED_ZEROS, [LLVMZExt] = NEED_ZEROS,
        [LLVMUIToFP] = NEED_ZEROS, [LLVMAShr] = NEED_SIGN,  [LLVMSExt] = NEED_SIGN,
        [LLVMSIToFP] = NEED_SIGN,  [LLVMICmp] = NEED_SIGN};
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    const char *extreme = extreme_name(inst);
    if (extreme)
        return extreme[sizeof "llvm"] == 'u' ? NEED_ZEROS : NEED_SIGN;
    return opcode < COUNT(needs) ? needs[opcode] : NEED_NARROW;
}

static bool has_wide_form(LLVMValueRef inst)
{
    return need_of(inst) != NEED_NARROW || LLVMIsAFPToUIInst(inst) || LLVMIsAFPToSIInst(inst);
}

static struct member *leader_of(struct member *member)
{
    struct member *leader = member;
    while (leader->leader)
        leader = leader->leader;
    for (struct member *next; member != leader; member = next) {
        next = member->leader;
        member->leader = leader;
    }
    return leader;
}

static void unite(struct member *one, struct member *other)
{
    one = leader_of(one);
    other = leader_of(other);
    if (one != other) {
        one->saving += other->saving;
        other->leader = one;
    }
}

/* A splat is made at any size for the same cost. */
static bool is_splat(LLVMValueRef inst)
{
    return LLVMIsAShuffleVectorInst(inst) && LLVMIsAInsertElementInst(LLVMGetOperand(inst, 0)) &&
           LLVMIsUndef(LLVMGetOperand(LLVMGetOperand(inst, 0), 0));
}

/* What promotion saves in making a narrow value. */
static double own_saving(const struct promoter *promoter, LLVMValueRef inst)
{
    unsigned bits = lane_bits(promoter, inst), width = LLVMGetVectorSize(promoter->wide);
    if (is_splat(inst) || LLVMIsAFreezeInst(inst) || LLVMIsAPHINode(inst))
        return 0;
    if (!has_wide_form(inst))
        return -cost_resizing(promoter->unit, width, bits, 32);
    if (LLVMIsACastInst(inst))
        return is_narrow(promoter, LLVMGetOperand(inst, 0))
                   ? 0
                   : cost_resizing(promoter->unit, width, 32, bits);
    return cost_narrow(promoter->unit, inst, width, bits) -
           cost_narrow(promoter->unit, inst, width, 32) * (need_of(inst) == NEED_ANY ? 1 : 2);
}

/* The same in a use by an instruction whose result is not narrow, or that has no wide form. */
static double use_saving(const struct promoter *promoter, LLVMValueRef user, LLVMValueRef value)
{
    unsigned bits = lane_bits(promoter, value), width = LLVMGetVectorSize(promoter->wide);
    if (need_of(user) == NEED_NARROW)
        return has_wide_form(value) ? -cost_resizing(promoter->unit, width, 32, bits) : 0;
    if (!LLVMIsAICmpInst(user))
        return cost_resizing(promoter->unit, width, bits, 32);
    /* Most comparisons become a mask, which may itself be narrow. */
    LLVMValueRef mask = LLVMGetFirstUse(user) ? LLVMGetUser(LLVMGetFirstUse(user)) : user;
    return lane_bits(promoter, mask) >= 32 ? 0 : -cost_resizing(promoter->unit, width, 32, bits);
}

static void find_webs(struct promoter *promoter, const struct cfg *cfg, const value_list *all)
{
    ARRAY_FOR_EACH(inst, all)
        if (is_narrow(promoter, *inst)) {
            struct member *member = alloc_zeroed(sizeof *member);
            member->saving =
                cfg_weight(cfg, cfg_block_of(cfg, *inst)) * own_saving(promoter, *inst);
            map_put(&promoter->members, *inst, member);
        }
    ARRAY_FOR_EACH(inst, all) {
        struct member *own = map_get(&promoter->members, *inst);
        for (unsigned i = 0; i < ir_operand_count(*inst); i++) {
            LLVMValueRef operand = LLVMGetOperand(*inst, i);
            struct member *used = map_get(&promoter->members, operand);
            if (used && own && need_of(*inst) != NEED_NARROW)
                unite(own, used);
            else if (used)
                leader_of(used)->saving += cfg_weight(cfg, cfg_block_of(cfg, *inst)) *
                                           use_saving(promoter, *inst, operand);
        }
    }
}

static bool is_promoted(const struct promoter *promoter, LLVMValueRef value)
{
    struct member *member = map_get(&promoter->members, value);
    return member && leader_of(member)->saving > 0;
}

static LLVMValueRef wide_operand(struct promoter *promoter, LLVMValueRef value, enum need need)
{
    struct ir *ir = promoter->ir;
    if (!is_narrow(promoter, value))
        return value;
    if (!is_promoted(promoter, value))
        return LLVMBuildIntCast2(ir->builder, value, promoter->wide, need == NEED_SIGN, "");
    LLVMValueRef wide = ((struct member *)map_get(&promoter->members, value))->promoted;
    unsigned spare = 32 - lane_bits(promoter, value);
    if (need == NEED_SIGN)
        return ir_binary_int(ir, LLVMAShr, ir_binary_int(ir, LLVMShl, wide, spare), spare);
    return need == NEED_ZEROS ? ir_binary_int(ir, LLVMAnd, wide, UINT32_MAX >> spare) : wide;
}

/* The same instruction on promoted operands, with a result of `type`. */
static LLVMValueRef build_wide(struct promoter *promoter, LLVMValueRef inst, LLVMTypeRef type)
{
    struct ir *ir = promoter->ir;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    ir_before(ir, inst);
    if (opcode == LLVMPHI)
        return LLVMBuildPhi(ir->builder, type, "");
    LLVMValueRef in[3] = {0};
    for (unsigned i = 0; i < MIN(ir_operand_count(inst), COUNT(in)); i++)
        in[i] = wide_operand(promoter, LLVMGetOperand(inst, i), need_of(inst));
    switch (opcode) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
        return LLVMBuildIntCast2(ir->builder, in[0], type, opcode == LLVMSExt, "");
    case LLVMFPToUI:
    case LLVMFPToSI:
        return LLVMBuildFPToSI(ir->builder, in[0], type, "");
    case LLVMUIToFP:
    case LLVMSIToFP:
        return LLVMBuildSIToFP(ir->builder, in[0], type, "");
    case LLVMICmp: /* extending the sign keeps the unsigned order too */
        return ir_compare(ir, LLVMGetICmpPredicate(inst), in[0], in[1]);
    case LLVMSelect:
        return ir_select(ir, in[0], in[1], in[2]);
    case LLVMFreeze:
        return LLVMBuildFreeze(ir->builder, in[0], "");
    case LLVMCall:
        return ir_intrinsic(ir, extreme_name(inst), in, 2);
    default:
        return ir_binary(ir, opcode, in[0], in[1]);
    }
}

static void promote(struct promoter *promoter, LLVMValueRef inst)
{
    struct ir *ir = promoter->ir;
    struct member *member = map_get(&promoter->members, inst);
    if (has_wide_form(inst)) {
        member->promoted = build_wide(promoter, inst, promoter->wide);
        return;
    }
    ir_before(ir, ir_point_after(inst));
    member->promoted = ir_resize(ir, inst, promoter->wide);
}

static void fill_phi(struct promoter *promoter, LLVMValueRef inst)
{
    struct ir *ir = promoter->ir;
    LLVMValueRef wide = ((struct member *)map_get(&promoter->members, inst))->promoted;
    for (unsigned i = 0; LLVMIsAPHINode(inst) && i < LLVMCountIncoming(inst); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(inst, i);
        ir_before(ir, LLVMGetBasicBlockTerminator(from));
        ir_add_incoming(wide, wide_operand(promoter, LLVMGetIncomingValue(inst, i), NEED_ANY),
                        from);
    }
}

void pass_promote_narrow(struct unit *unit, struct region *region)
{
    struct ir *ir = &unit->ir;
    struct promoter promoter = {unit, ir, LLVMVectorType(ir->i32, region->width), {0}};
    OWNED_CFG struct cfg cfg = cfg_build(region->fn);
    OWNED value_list all = cfg_list_instructions(region->fn), replaced = {0};
    find_webs(&promoter, &cfg, &all);
    ARRAY_FOR_EACH(inst, &all) {
        if (is_promoted(&promoter, *inst)) {
            promote(&promoter, *inst);
            ARRAY_PUSH(&replaced, *inst);
        } else if (!is_narrow(&promoter, *inst) && need_of(*inst) != NEED_NARROW &&
                   is_promoted(&promoter, LLVMGetOperand(*inst, 0))) {
            LLVMReplaceAllUsesWith(*inst, build_wide(&promoter, *inst, LLVMTypeOf(*inst)));
        }
    }
    ARRAY_FOR_EACH(inst, &replaced)
        fill_phi(&promoter, *inst);
    ARRAY_FOR_EACH(inst, &replaced)
        if (has_wide_form(*inst)) {
            const struct member *member = map_get(&promoter.members, *inst);
            ir_before(ir, ir_point_after(*inst));
            LLVMReplaceAllUsesWith(*inst, ir_resize(ir, member->promoted, LLVMTypeOf(*inst)));
        }
    if (replaced.count)
        ir_run(ir, region->fn, "adce");
    map_free_with_values(&promoter.members);
}
