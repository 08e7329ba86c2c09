/* Instructions that only move scalars, or their bits, about. Most need no statement: the result's
 * leaves are other names for those of the operands. */
#include <inttypes.h>

#include "compiler/portable/writer.h"

static const char *operand_leaf(struct writer *writer, LLVMValueRef inst, unsigned operand,
                                unsigned index)
{
    return leaf_of(writer, LLVMGetOperand(inst, operand), index);
}

/* Where the member that an extractvalue or an insertvalue names starts. */
static unsigned first_leaf_of_member(LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    unsigned first = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(inst); level++) {
        unsigned member = LLVMGetIndices(inst)[level];
        for (unsigned i = 0; i < member; i++)
            first += leaf_count(ir_member_type(type, i));
        type = ir_member_type(type, member);
    }
    return first;
}

/* What leaf `index` of `inst` is a copy of, or NULL if only the run can tell. */
static const char *find_original(struct writer *writer, LLVMValueRef inst, unsigned index)
{
    unsigned count = leaf_count(LLVMTypeOf(LLVMGetOperand(inst, 0))), chosen;
    LLVMValueRef last = LLVMGetOperand(inst, ir_operand_count(inst) - 1);
    switch (ir_opcode(inst)) {
    case LLVMExtractValue:
        return operand_leaf(writer, inst, 0, first_leaf_of_member(inst) + index);
    case LLVMInsertValue:
        chosen = index - first_leaf_of_member(inst);
        return chosen < leaf_count(LLVMTypeOf(last)) ? leaf_of(writer, last, chosen)
                                                     : operand_leaf(writer, inst, 0, index);
    case LLVMShuffleVector:
        chosen = (unsigned)MAX(LLVMGetMaskValue(inst, index), 0);
        return operand_leaf(writer, inst, chosen / count, chosen % count);
    case LLVMExtractElement:
        return LLVMIsAConstantInt(last)
                   ? operand_leaf(writer, inst, 0, (unsigned)(op_constant(inst, 1) % count))
                   : NULL;
    case LLVMInsertElement:
        if (!LLVMIsAConstantInt(last))
            return NULL;
        return op_constant(inst, 2) == index ? operand_leaf(writer, inst, 1, 0)
                                             : operand_leaf(writer, inst, 0, index);
    case LLVMFreeze:
        return operand_leaf(writer, inst, 0, index);
    default:
        return op_of(inst) == OP_OPAQUE ? operand_leaf(writer, inst, 0, index) : NULL;
    }
}

static bool is_real(struct writer *writer, LLVMTypeRef leaf)
{
    return !ir_int_bits(leaf) && leaf_bits(writer, leaf) > 16;
}

/* Gathers the bits of one leaf from the operand's leaves that overlap it. */
static const char *spell_bit_cast(struct writer *writer, LLVMValueRef inst, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(inst, 0);
    LLVMTypeRef from = leaf_type(LLVMTypeOf(operand), 0), to = leaf_type(LLVMTypeOf(inst), 0);
    unsigned from_bits = leaf_bits(writer, from), to_bits = leaf_bits(writer, to);
    unsigned start = index * to_bits;
    const char *wide = MAX(from_bits, to_bits) > 32 ? "ulong" : "uint";
    struct text bits = {0};
    for (unsigned i = start / from_bits; i * from_bits < start + to_bits; i++) {
        const char *cast = !is_real(writer, from) ? "" : from_bits > 32 ? "as_ulong" : "as_uint";
        bool is_above = i * from_bits > start;
        text_printf(&bits, "%s(%s)%s(%s) %s %u", bits.length ? " | " : "", wide, cast,
                    leaf_of(writer, operand, i), is_above ? "<<" : ">>",
                    is_above ? i * from_bits - start : start - i * from_bits);
    }
    const char *kept =
        text_format("(%s)((%s) & 0x%" PRIx64 "ul)", to_bits > 32 ? "ulong" : "uint",
                    text_take(&bits), to_bits < 64 ? (UINT64_C(1) << to_bits) - 1 : UINT64_MAX);
    return is_real(writer, to) ? text_format("as_%s(%s)", leaf_type_name(writer, to), kept) : kept;
}

static const char *spell_choice(struct writer *writer, LLVMValueRef inst, unsigned index)
{
    LLVMTypeRef first_type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    struct text chain = {0};
    switch (ir_opcode(inst)) {
    case LLVMBitCast:
        return spell_bit_cast(writer, inst, index);
    case LLVMSelect:
        return text_format(
            "%s ? %s : %s", operand_leaf(writer, inst, 0, ir_is_vector(first_type) ? index : 0),
            operand_leaf(writer, inst, 1, index), operand_leaf(writer, inst, 2, index));
    case LLVMInsertElement:
        return text_format("%s == %u ? %s : %s", operand_leaf(writer, inst, 2, 0), index,
                           operand_leaf(writer, inst, 1, 0), operand_leaf(writer, inst, 0, index));
    case LLVMExtractElement:
        for (unsigned i = 1; i < leaf_count(first_type); i++)
            text_printf(&chain, "%s == %u ? %s : ", operand_leaf(writer, inst, 1, 0), i,
                        operand_leaf(writer, inst, 0, i));
        text_puts(&chain, operand_leaf(writer, inst, 0, 0));
        return text_take(&chain);
    default:
        return NULL;
    }
}

bool write_shuffle(struct writer *writer, LLVMValueRef inst)
{
    unsigned count = ir_operand_count(inst) ? leaf_count(LLVMTypeOf(inst)) : 0;
    for (unsigned i = 0; i < count; i++) {
        const char *original = find_original(writer, inst, i);
        const char *choice = original ? NULL : spell_choice(writer, inst, i);
        if (original)
            leaves_of(writer, inst)[i] = original;
        else if (choice)
            leaf_assign(writer, inst, i, choice);
        else
            return false;
    }
    return count;
}
