#include "compiler/analysis/retry.h"

#include "compiler/analysis/dependence.h"
#include "compiler/analysis/loop.h"

struct attempt {
    const struct cfg *cfg;
    int header;
    LLVMValueRef inst; /* the loop's last write to shared memory */
    struct access update;
    LLVMValueRef left; /* what an exchange before it has put in the same place, or NULL */
};

static LLVMValueRef bits_of(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_on_every_iteration(const struct attempt *attempt, int block)
{
    return cfg_dominates(attempt->cfg, block, attempt->cfg->blocks[attempt->header].loop_end);
}

/* Whether `value` has been read from the update's place during this iteration. */
static bool is_read_afresh(const struct attempt *attempt, LLVMValueRef value)
{
    struct access read;
    value = bits_of(value);
    return cfg_block_of(attempt->cfg, value) >= attempt->header && access_read(value, &read) &&
           read.handle == attempt->update.handle && read.offset == attempt->update.offset;
}

/* Or during the one before. */
static bool is_current(const struct attempt *attempt, LLVMValueRef value)
{
    bool is_carried = LLVMIsAPHINode(value) && cfg_block_of(attempt->cfg, value) == attempt->header;
    return is_read_afresh(attempt, is_carried ? loop_next_value(attempt->cfg, value) : value);
}

static bool is_equal_bits(LLVMValueRef one, LLVMValueRef other)
{
    return one == other || (LLVMIsNull(one) && LLVMIsNull(other));
}

/* Whether `condition` is certain to be `outcome` when the update finds the value `hoped_for`. */
static bool follows_success(const struct attempt *attempt, LLVMValueRef hoped_for,
                            LLVMValueRef condition, bool outcome, unsigned depth)
{
    condition = bits_of(condition);
    if (LLVMIsACmpInst(condition)) {
        LLVMValueRef one = bits_of(LLVMGetOperand(condition, 0)),
                     other = bits_of(LLVMGetOperand(condition, 1));
        bool is_test =
            LLVMIsAICmpInst(condition)
                ? LLVMGetICmpPredicate(condition) == (outcome ? LLVMIntEQ : LLVMIntNE)
                : LLVMGetFCmpPredicate(condition) == (outcome ? LLVMRealOEQ : LLVMRealUNE);
        return is_test && (one == attempt->inst || other == attempt->inst) &&
               is_equal_bits(one == attempt->inst ? other : one, hoped_for);
    }
    /* One true operand decides an `or`, and one false operand an `and`. Either may be a select. */
    unsigned fixed = outcome ? 1 : 2, second = 1;
    if (LLVMIsASelectInst(condition) &&
        LLVMGetOperand(condition, fixed) == ir_int(LLVMTypeOf(condition), outcome))
        second = 3 - fixed;
    else if (ir_opcode(condition) != (outcome ? LLVMOr : LLVMAnd))
        return false;
    return depth &&
           (follows_success(attempt, hoped_for, LLVMGetOperand(condition, 0), outcome, depth - 1) ||
            follows_success(attempt, hoped_for, LLVMGetOperand(condition, second), outcome,
                            depth - 1));
}

static bool leaves_on_success(const struct attempt *attempt, LLVMValueRef hoped_for)
{
    enum { MAX_CONDITION_DEPTH = 4 };
    const struct cfg *cfg = attempt->cfg;
    for (int i = attempt->header; i <= cfg->blocks[attempt->header].loop_end; i++) {
        const int_list *succs = &cfg->blocks[i].succs;
        if (succs->count != 2 || !is_on_every_iteration(attempt, i))
            continue;
        for (unsigned way = 0; way < 2; way++)
            if (!cfg_is_in_loop(cfg, attempt->header, succs->items[way]) &&
                follows_success(attempt, hoped_for, LLVMGetCondition(cfg_terminator(cfg, i)), !way,
                                MAX_CONDITION_DEPTH))
                return true;
    }
    return false;
}

/* The loop may write shared memory by one swap, or by two exchanges at one place. */
static bool find_update(const struct unit *unit, struct attempt *attempt)
{
    FOR_EACH_INST_IN_LOOP(inst, attempt->cfg, attempt->header) {
        struct access write;
        if (!access_read(inst, &write) || access_only_reads(&write))
            continue;
        const struct object *object = access_object(unit, &write);
        if (object && (object->home == HOME_PRIVATE || object->is_shadow))
            continue;
        if (write.op != OP_ATOMIC ||
            !is_on_every_iteration(attempt, cfg_block_of(attempt->cfg, inst)))
            return false;
        if (attempt->inst) {
            if (attempt->left || attempt->update.atomic != LLVMAtomicRMWBinOpXchg ||
                !dependence_is_same_place(&write, &attempt->update))
                return false;
            attempt->left = attempt->update.value;
        }
        attempt->inst = inst;
        attempt->update = write;
    }
    return attempt->inst && attempt->update.atomic ==
                                (attempt->left ? LLVMAtomicRMWBinOpXchg : ATOMIC_COMPARE_EXCHANGE);
}

bool retry_is_loop(const struct unit *unit, const struct cfg *cfg, int block)
{
    struct attempt attempt = {.cfg = cfg, .header = block};
    if (!loop_is_innermost(cfg, block) || !find_update(unit, &attempt) ||
        cfg_block_of(cfg, attempt.update.handle) >= block ||
        cfg_block_of(cfg, attempt.update.offset) >= block)
        return false;
    LLVMValueRef hoped_for = bits_of(attempt.left ? attempt.left : attempt.update.expected);
    return (attempt.left ? LLVMIsAConstant(hoped_for) != NULL : is_current(&attempt, hoped_for)) &&
           leaves_on_success(&attempt, hoped_for);
}
