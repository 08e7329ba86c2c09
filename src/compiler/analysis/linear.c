#include "compiler/analysis/linear.h"

enum { MAX_DEPTH = 8 };

static bool add_term(struct linear_sum *sum, struct linear_term term)
{
    for (unsigned i = 0; i < sum->count; i++)
        if (sum->terms[i].value == term.value && sum->terms[i].extension == term.extension) {
            sum->terms[i].factor += term.factor;
            return true;
        }
    if (sum->count == LINEAR_MAX_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

static uint64_t number_of(struct linear_term term)
{
    return term.extension == LLVMZExt ? LLVMConstIntGetZExtValue(term.value)
                                      : (uint64_t)LLVMConstIntGetSExtValue(term.value);
}

/* Whether extending the result of a sum or a product is the same as extending its operands. */
static bool distributes(struct linear_term term)
{
    if (LLVMGetInstructionOpcode(term.value) == LLVMOr)
        return LLVMGetIsDisjoint(term.value);
    if (term.extension == LLVMZExt)
        return LLVMGetNUW(term.value);
    return ir_int_bits(LLVMTypeOf(term.value)) >= 32 || LLVMGetNSW(term.value);
}

static bool add(struct linear_sum *sum, struct linear_term term, unsigned depth)
{
    if (LLVMIsAConstantInt(term.value)) {
        sum->constant += term.factor * number_of(term);
        return true;
    }
    LLVMOpcode opcode = depth ? LLVMGetInstructionOpcode(term.value) : 0;
    struct linear_term left = term, right = term;
    if (!term.extension && (opcode == LLVMSExt || opcode == LLVMZExt)) {
        left.value = LLVMGetOperand(term.value, 0);
        left.extension = opcode == LLVMZExt && !LLVMGetNNeg(term.value) ? LLVMZExt : LLVMSExt;
        return add(sum, left, depth - 1);
    }
    if ((opcode != LLVMAdd && opcode != LLVMOr && opcode != LLVMMul && opcode != LLVMShl) ||
        !distributes(term))
        return add_term(sum, term);
    left.value = LLVMGetOperand(term.value, 0);
    right.value = LLVMGetOperand(term.value, 1);
    if (opcode == LLVMAdd || opcode == LLVMOr)
        return add(sum, left, depth - 1) && add(sum, right, depth - 1);
    if (!LLVMIsAConstantInt(right.value))
        return add_term(sum, term);
    left.factor *= opcode == LLVMShl ? UINT64_C(1) << (number_of(right) & 63) : number_of(right);
    return add(sum, left, depth - 1);
}

struct linear_sum linear_decompose(LLVMValueRef offset)
{
    struct linear_sum sum = {0};
    struct linear_term whole = {offset, 1, 0};
    return add(&sum, whole, MAX_DEPTH) ? sum : (struct linear_sum){.count = 1, .terms = {whole}};
}

bool linear_has_same_terms(const struct linear_sum *one, const struct linear_sum *other)
{
    unsigned matches = 0;
    for (const struct linear_term *a = one->terms; a < one->terms + one->count; a++)
        for (const struct linear_term *b = other->terms; b < other->terms + other->count; b++)
            matches +=
                a->value == b->value && a->factor == b->factor && a->extension == b->extension;
    return matches == one->count && matches == other->count;
}
