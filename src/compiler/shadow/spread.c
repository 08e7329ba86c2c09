#include "compiler/shadow/spread.h"

#include <llvm-c/DebugInfo.h>

#include "compiler/shadow/passes.h"
#include "compiler/shadow/tags.h"

/* ---- Which values have tags, and of which form ---- */

/* The number in every component of a constant. */
static bool is_one_number(struct ir *ir, LLVMValueRef value, int64_t *number)
{
    if (!LLVMIsAConstant(value))
        return false;
    LLVMValueRef first = ir_component(ir, value, 0);
    for (unsigned i = 1; i < ir_component_count(LLVMTypeOf(value)); i++)
        if (ir_component(ir, value, i) != first)
            return false;
    return ir_int_bits(LLVMTypeOf(first)) && ir_is_constant_int(first, number);
}

/* A memset of an unset variable becomes a multiplication that repeats one byte. */
static bool is_repeated_unset(const struct ir *ir, LLVMValueRef product)
{
    LLVMValueRef byte = LLVMGetOperand(product, 0);
    byte = LLVMIsAZExtInst(byte) ? LLVMGetOperand(byte, 0) : byte;
    return op_of(byte) == OP_UNSET && !is_from_source(ir, product);
}

static bool has_constant_operand(LLVMValueRef inst)
{
    return LLVMIsAConstant(LLVMGetOperand(inst, 0)) || LLVMIsAConstant(LLVMGetOperand(inst, 1));
}

/* Whether each byte of the result is a byte of an operand, or depends on only one. */
static bool is_move(struct ir *ir, LLVMValueRef inst)
{
    int64_t shift;
    if (!tags_fit(ir, LLVMTypeOf(inst)))
        return false;
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        return true;
    case LLVMBitCast:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
        return tags_fit(ir, LLVMTypeOf(LLVMGetOperand(inst, 0)));
    case LLVMAnd:
        return has_constant_operand(inst);
    case LLVMOr:
        return has_constant_operand(inst) || !is_from_source(ir, inst);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return is_one_number(ir, LLVMGetOperand(inst, 1), &shift) && shift % 8 == 0;
    case LLVMMul:
        return is_repeated_unset(ir, inst);
    default:
        return op_of(inst) == OP_SHUFFLE || op_of(inst) == OP_PIXEL || op_of(inst) == OP_MADE;
    }
}

/* Whether it puts values side by side in one component, where a taint would stain them all. */
static bool is_packing(struct ir *ir, LLVMValueRef inst)
{
    if (!LLVMIsACastInst(inst) || !is_move(ir, inst))
        return false;
    if (LLVMIsABitCastInst(inst))
        return taint_type(ir, LLVMTypeOf(inst)) !=
               taint_type(ir, LLVMTypeOf(LLVMGetOperand(inst, 0)));
    return LLVMIsAZExtInst(inst) && !is_from_source(ir, inst);
}

static bool is_computed_from_operands(LLVMValueRef inst)
{
    enum op op = op_of(inst);
    return taint_fits(LLVMTypeOf(inst)) && (op == OP_NONE || op == OP_DIVIDE || op == OP_SHUFFLE ||
                                            op == OP_BALLOT || op == OP_PIXEL || op == OP_MADE ||
                                            op == OP_DECODE_OFFSET || op == OP_DECODE_SET_OFFSET);
}

void spread_add_source(struct spread *spread, LLVMValueRef source)
{
    OWNED value_list work = {0};
    map_add(&spread->suspects, source);
    map_add(&spread->bytewise, source);
    ARRAY_PUSH(&work, source);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        bool has_bytes = map_get(&spread->bytewise, value);
        FOR_EACH_USE(use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            if (!is_computed_from_operands(user) ||
                (op_of(user) == OP_MADE && LLVMGetOperand(user, MADE_RESULT) != value) ||
                map_get(&spread->bytewise, user))
                continue;
            bool gets_bytes = has_bytes ? is_move(spread->ir, user)
                                        : is_packing(spread->ir, user) || op_of(user) == OP_PIXEL;
            if (gets_bytes)
                map_add(&spread->bytewise, user);
            if (gets_bytes || !map_get(&spread->suspects, user))
                ARRAY_PUSH(&work, user);
            map_add(&spread->suspects, user);
        }
    }
}

/* ---- The tags of operands ---- */

unsigned spread_use_site(struct spread *spread, LLVMValueRef user)
{
    const void *place = LLVMInstructionGetDebugLoc(user);
    if (!place)
        return 0;
    if (!map_get(&spread->use_sites, place))
        map_put(&spread->use_sites, place,
                (void *)(uintptr_t)unit_add_site(spread->unit, user, SITE_USE));
    return (unsigned)(uintptr_t)map_get(&spread->use_sites, place);
}

LLVMValueRef spread_bytes(struct spread *spread, LLVMValueRef value)
{
    LLVMTypeRef type = bytes_type(spread->ir, LLVMTypeOf(value));
    LLVMValueRef tags = map_get(&spread->tags, value);
    if (!tags)
        return LLVMConstNull(type);
    return map_get(&spread->bytewise, value) ? tags : bytes_of_taint(spread->ir, tags, type);
}

LLVMValueRef spread_taint(struct spread *spread, LLVMValueRef value, LLVMValueRef user)
{
    LLVMValueRef tags = map_get(&spread->tags, value);
    if (!tags)
        return LLVMConstNull(taint_type(spread->ir, LLVMTypeOf(value)));
    return map_get(&spread->bytewise, value)
               ? taint_of_bytes(spread->ir, tags, spread_use_site(spread, user))
               : tags;
}

/* In the form that `inst` has. */
static LLVMValueRef operand_tags(struct spread *spread, LLVMValueRef inst, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(inst, index);
    return map_get(&spread->bytewise, inst) ? spread_bytes(spread, operand)
                                            : spread_taint(spread, operand, inst);
}

static LLVMTypeRef tags_type(const struct spread *spread, LLVMValueRef inst)
{
    return map_get(&spread->bytewise, inst) ? bytes_type(spread->ir, LLVMTypeOf(inst))
                                            : taint_type(spread->ir, LLVMTypeOf(inst));
}

/* ---- The tags of results ---- */

/* What is chosen by an uninitialised condition or index is tainted, whatever the choices are. */
static LLVMValueRef chosen_by(struct spread *spread, LLVMValueRef inst, unsigned index,
                              LLVMValueRef tags)
{
    struct ir *ir = spread->ir;
    if (!map_get(&spread->tags, LLVMGetOperand(inst, index)))
        return tags;
    LLVMValueRef taint = taint_reshape(ir, spread_taint(spread, LLVMGetOperand(inst, index), inst),
                                       taint_type(ir, LLVMTypeOf(inst)));
    if (!map_get(&spread->bytewise, inst))
        return taint_either(ir, taint, tags);
    return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, taint, 0), tags,
                     bytes_of_taint(ir, taint, LLVMTypeOf(tags)));
}

static LLVMValueRef through_select(struct spread *spread, LLVMValueRef inst)
{
    LLVMValueRef yes = operand_tags(spread, inst, 1), no = operand_tags(spread, inst, 2);
    return chosen_by(spread, inst, 0, ir_select(spread->ir, LLVMGetOperand(inst, 0), yes, no));
}

/* An index past the end gives any value, but must not give any tags. */
static LLVMValueRef safe_index(struct ir *ir, LLVMValueRef inst, unsigned operand)
{
    LLVMValueRef index = ir_resize(ir, LLVMGetOperand(inst, operand), ir->i32);
    return ir_binary_int(ir, LLVMURem, index,
                         LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(inst, 0))));
}

static LLVMValueRef through_extract(struct spread *spread, LLVMValueRef inst)
{
    LLVMValueRef whole = operand_tags(spread, inst, 0), index = safe_index(spread->ir, inst, 1);
    return chosen_by(spread, inst, 1,
                     LLVMBuildExtractElement(spread->ir->builder, whole, index, ""));
}

static LLVMValueRef through_insert(struct spread *spread, LLVMValueRef inst)
{
    LLVMValueRef whole = operand_tags(spread, inst, 0), part = operand_tags(spread, inst, 1),
                 index = safe_index(spread->ir, inst, 2);
    return chosen_by(spread, inst, 2,
                     LLVMBuildInsertElement(spread->ir->builder, whole, part, index, ""));
}

/* A component that the mask leaves open, as the fourth of a vector of three, counts as set. */
static LLVMValueRef through_swizzle(struct spread *spread, LLVMValueRef inst)
{
    struct ir *ir = spread->ir;
    LLVMValueRef from[] = {operand_tags(spread, inst, 0), operand_tags(spread, inst, 1)},
                 tags = LLVMConstNull(tags_type(spread, inst));
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(from[0]));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(inst); i++) {
        int index = LLVMGetMaskValue(inst, i);
        if (index >= 0)
            tags = ir_with_component(
                ir, tags, i,
                ir_component(ir, from[(unsigned)index >= count], (unsigned)index % count));
    }
    return tags;
}

/* A lane that takes no part has neither a value nor tags to give. */
static LLVMValueRef through_shuffle(struct spread *spread, LLVMValueRef inst)
{
    struct unit *unit = spread->unit;
    struct ir *ir = spread->ir;
    LLVMValueRef args[] = {operand_tags(spread, inst, 0), LLVMGetOperand(inst, 1)};
    LLVMValueRef tags = op_build(unit, OP_SHUFFLE, LLVMTypeOf(args[0]), args, COUNT(args));
    LLVMValueRef active =
        op_build(unit, OP_BALLOT, ir->i32, (LLVMValueRef[]){ir_int(ir->i1, 1)}, 1);
    LLVMValueRef lane =
        ir_binary_int(ir, LLVMAnd, args[1], variant_sub_group_width(&unit->variant) - 1);
    LLVMValueRef is_active = ir_resize(ir, ir_binary(ir, LLVMLShr, active, lane), ir->i1);
    return chosen_by(spread, inst, 1,
                     ir_select(ir, is_active, tags, LLVMConstNull(LLVMTypeOf(tags))));
}

/* Every lane gets the taint of the first that has one. */
static LLVMValueRef through_ballot(struct spread *spread, LLVMValueRef inst)
{
    struct unit *unit = spread->unit;
    struct ir *ir = spread->ir;
    LLVMValueRef taint = operand_tags(spread, inst, 0),
                 has_taint = ir_compare_int(ir, LLVMIntNE, taint, 0);
    LLVMValueRef lanes = op_build(unit, OP_BALLOT, ir->i32, &has_taint, 1);
    LLVMValueRef args[] = {
        taint, ir_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){lanes, ir_int(ir->i1, 0)}, 2)};
    return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, lanes, 0), lanes,
                     op_build(unit, OP_SHUFFLE, ir->i32, args, COUNT(args)));
}

/* The bytes of an `and` or an `or` that one operand gives, unless the other decides them. */
static LLVMValueRef undecided_bytes(struct spread *spread, LLVMValueRef inst, unsigned index)
{
    struct ir *ir = spread->ir;
    LLVMValueRef bytes = operand_tags(spread, inst, index), other = LLVMGetOperand(inst, !index);
    if (!LLVMIsAConstant(other) || LLVMIsNull(bytes))
        return bytes;
    if (LLVMGetInstructionOpcode(inst) == LLVMOr)
        other = LLVMBuildNot(ir->builder, other, "");
    return ir_binary(ir, LLVMAnd, bytes, bytes_mask(ir, other));
}

/* Where the programmer masks or shifts, the bytes that are left have been computed with. */
static LLVMValueRef through_bit_operator(struct spread *spread, LLVMValueRef inst)
{
    struct ir *ir = spread->ir;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    LLVMValueRef bytes;
    if (opcode == LLVMAnd || opcode == LLVMOr) {
        bytes = undecided_bytes(spread, inst, 0);
        bytes = ir_binary(ir, LLVMOr, bytes, undecided_bytes(spread, inst, 1));
    } else {
        bytes = ir_binary(ir, opcode == LLVMAShr ? LLVMLShr : opcode, operand_tags(spread, inst, 0),
                          LLVMGetOperand(inst, 1));
    }
    if (!is_from_source(ir, inst))
        return bytes;
    LLVMValueRef variable = LLVMGetOperand(inst, LLVMIsAConstant(LLVMGetOperand(inst, 0)) != NULL);
    LLVMValueRef computed =
        bytes_of_taint(ir, spread_taint(spread, variable, inst), LLVMTypeOf(bytes));
    return ir_binary(ir, LLVMAnd, computed, bytes_mask(ir, bytes));
}

static LLVMValueRef through_move(struct spread *spread, LLVMValueRef inst)
{
    if (LLVMIsABinaryOperator(inst))
        return through_bit_operator(spread, inst);
    LLVMValueRef bytes = operand_tags(spread, inst, 0);
    return LLVMIsABitCastInst(inst)
               ? LLVMBuildBitCast(spread->ir->builder, bytes, tags_type(spread, inst), "")
               : ir_resize(spread->ir, bytes, tags_type(spread, inst));
}

/* Code without branches masks what it does not want: an integer's `and` or product with an
 * initialised 0 is 0, and its `or` with all ones is that. */
static LLVMValueRef unless_decided(struct spread *spread, LLVMValueRef inst, LLVMValueRef taint)
{
    struct ir *ir = spread->ir;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (opcode != LLVMAnd && opcode != LLVMMul && opcode != LLVMOr)
        return taint;
    LLVMValueRef none = LLVMConstNull(LLVMTypeOf(taint)),
                 decisive = LLVMConstNull(LLVMTypeOf(inst));
    decisive = opcode == LLVMOr ? LLVMConstAllOnes(LLVMTypeOf(inst)) : decisive;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i), tags = map_get(&spread->tags, operand);
        if (!map_get(&spread->tags, LLVMGetOperand(inst, !i)))
            continue;
        LLVMValueRef decides = ir_compare(ir, LLVMIntEQ, operand, decisive);
        if (tags)
            decides = ir_both(ir, decides, ir_compare_int(ir, LLVMIntEQ, tags, 0));
        taint = LLVMIsNull(decides) ? taint : ir_select(ir, decides, none, taint);
    }
    return taint;
}

static LLVMValueRef through_arithmetic(struct spread *spread, LLVMValueRef inst)
{
    struct ir *ir = spread->ir;
    LLVMTypeRef type = tags_type(spread, inst);
    LLVMValueRef taint = LLVMConstNull(type);
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (map_get(&spread->tags, LLVMGetOperand(inst, i)))
            taint = taint_either(ir, taint, taint_reshape(ir, operand_tags(spread, inst, i), type));
    return unless_decided(spread, inst, taint);
}

/* Unpacking a pixel is arithmetic, but to the programmer it is a load. */
static LLVMValueRef through_pixel(struct spread *spread, LLVMValueRef inst)
{
    struct ir *ir = spread->ir;
    LLVMValueRef taint = spread_taint(spread, LLVMGetOperand(inst, 0), inst);
    LLVMValueRef origins =
        ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMAnd, taint, TAG_UNKNOWN), 0x01010101);
    return bytes_of_taint(ir, origins, tags_type(spread, inst));
}

static LLVMValueRef build_tags(struct spread *spread, LLVMValueRef inst)
{
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMPHI:
        ARRAY_PUSH(&spread->phis, inst);
        return LLVMBuildPhi(spread->ir->builder, tags_type(spread, inst), "");
    case LLVMSelect:
        return through_select(spread, inst);
    case LLVMExtractElement:
        return through_extract(spread, inst);
    case LLVMInsertElement:
        return through_insert(spread, inst);
    case LLVMShuffleVector:
        return through_swizzle(spread, inst);
    default:
        break;
    }
    if (op_of(inst) == OP_SHUFFLE)
        return through_shuffle(spread, inst);
    if (op_of(inst) == OP_MADE)
        return operand_tags(spread, inst, MADE_RESULT);
    if (op_of(inst) == OP_BALLOT)
        return through_ballot(spread, inst);
    if (op_of(inst) == OP_PIXEL)
        return through_pixel(spread, inst);
    return map_get(&spread->bytewise, inst) ? through_move(spread, inst)
                                            : through_arithmetic(spread, inst);
}

void spread_through(struct spread *spread, LLVMValueRef inst)
{
    if (!map_get(&spread->suspects, inst))
        return;
    ir_before(spread->ir, inst);
    map_put(&spread->tags, inst, build_tags(spread, inst));
}

static void complete_phi(struct spread *spread, LLVMValueRef phi)
{
    OWNED struct map by_block = {0}; /* a switch can lead here twice, and must bring one value */
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        ir_before(spread->ir, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef tags = map_get(&by_block, from);
        tags = tags ? tags : operand_tags(spread, phi, i);
        map_put(&by_block, from, tags);
        ir_add_incoming(map_get(&spread->tags, phi), tags, from);
    }
}

void spread_finish(struct spread *spread)
{
    ARRAY_FOR_EACH(phi, &spread->phis)
        complete_phi(spread, *phi);
    ARRAY_FREE(&spread->phis);
    map_free(&spread->suspects);
    map_free(&spread->bytewise);
    map_free(&spread->tags);
    map_free(&spread->use_sites);
}
