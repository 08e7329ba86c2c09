/* Orders independent chains of arithmetic, such as the components of a float16, in batches that fit
 * the registers. Taken in turn they would all spill, and taken one by one each would wait for its
 * own results. Needs: regions on the vector path. Changes: the order within blocks only. */
#include "base/alloc.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/ops.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/passes.h"

enum {
    MIN_RUN = 64,           /* instructions; fewer fit the registers in any order */
    LONG_CHAIN = 16,        /* instructions, from which a chain is not merged with another */
    MAX_OWN_USES = 6,       /* a value with more belongs to no one chain */
    MAX_KEPT_CONSTANTS = 4, /* that get a register; others are read from memory */
};

/* What many chains start from comes before them all, and what brings long ones together after. */
enum stage { STAGE_CHAIN, STAGE_BEFORE, STAGE_AFTER };

/* One of a run of instructions without effects. */
struct step {
    LLVMValueRef inst;
    enum stage stage;
    struct step *leader; /* leads, in the end, to the first step of its chain */
    unsigned registers, freed;
    unsigned length, live, peak, batch; /* of the chain, in its first step */
};

static struct step *first_of(struct step *step)
{
    while (step->leader != step)
        step = step->leader = step->leader->leader;
    return step;
}

static unsigned registers_for(const struct shapes *shapes, LLVMValueRef inst)
{
    return shape_of(shapes, inst).kind == SHAPE_VARYING
               ? cost_registers(shapes->unit, LLVMTypeOf(inst), shapes->width)
               : 0;
}

static void study_users(const struct shapes *shapes, const struct map *by_inst, struct step *step)
{
    struct step *last = step;
    unsigned uses = 0;
    bool is_kept = false;
    FOR_EACH_USE(use, step->inst) {
        struct step *user = map_get(by_inst, LLVMGetUser(use));
        is_kept |= !user;
        last = user && user > last ? user : last;
        if (user && (user->stage == STAGE_BEFORE || ++uses > MAX_OWN_USES))
            step->stage = STAGE_BEFORE;
    }
    step->registers = step->stage == STAGE_BEFORE ? 0 : registers_for(shapes, step->inst);
    last->freed += is_kept ? 0 : step->registers;
}

static void join_operands(const struct map *by_inst, struct step *step)
{
    const struct step *longest = NULL;
    for (unsigned i = 0; i < ir_operand_count(step->inst); i++) {
        struct step *operand = map_get(by_inst, LLVMGetOperand(step->inst, i));
        bool is_long = operand && first_of(operand)->length >= LONG_CHAIN;
        if ((operand && operand->stage == STAGE_AFTER) ||
            (is_long && longest && longest != first_of(operand)))
            step->stage = STAGE_AFTER;
        longest = is_long ? first_of(operand) : longest;
    }
    for (unsigned i = 0; step->stage == STAGE_CHAIN && i < ir_operand_count(step->inst); i++) {
        struct step *operand = map_get(by_inst, LLVMGetOperand(step->inst, i));
        if (!operand || operand->stage != STAGE_CHAIN || first_of(operand) == first_of(step))
            continue;
        struct step *one = first_of(operand), *other = first_of(step);
        struct step *first = MIN(one, other), *second = MAX(one, other);
        second->leader = first;
        first->length += second->length;
    }
}

static void find_chains(const struct shapes *shapes, struct step *steps, size_t count)
{
    OWNED struct map by_inst = {0};
    for (size_t i = count; i-- > 0;) {
        map_put(&by_inst, steps[i].inst, &steps[i]);
        study_users(shapes, &by_inst, &steps[i]);
    }
    for (size_t i = 0; i < count; i++)
        join_operands(&by_inst, &steps[i]);
}

/* The registers that are left once a few constants have theirs. */
static unsigned free_registers(const struct unit *unit, const struct step *steps, size_t count)
{
    OWNED struct map constants = {0};
    for (const struct step *step = steps; step < steps + count; step++)
        for (unsigned i = 0;
             step->stage == STAGE_CHAIN && step->registers && i < ir_operand_count(step->inst); i++)
            if (LLVMIsAConstant(LLVMGetOperand(step->inst, i)))
                map_put(&constants, LLVMGetOperand(step->inst, i), step->inst);
    size_t kept = MIN(constants.count, MAX_KEPT_CONSTANTS);
    return unit->target->registers - (unsigned)kept;
}

/* Returns how many batches there are. */
static unsigned share_out(struct step *steps, size_t count, unsigned registers)
{
    uint64_t total = 0, before = 0;
    for (struct step *step = steps; step < steps + count; step++) {
        struct step *first = first_of(step);
        if (step->stage != STAGE_CHAIN)
            continue;
        first->live += step->registers - step->freed;
        total += first->live > first->peak ? first->live - first->peak : 0;
        first->peak = MAX(first->peak, first->live);
    }
    uint64_t batches = DIVIDE_UP(total, registers);
    for (struct step *step = steps; total && step < steps + count; step++) {
        step->batch = (unsigned)MIN(before * batches / total, batches - 1);
        before += step->peak;
    }
    return (unsigned)batches;
}

static void order_run(struct unit *unit, const struct shapes *shapes, const value_list *run,
                      LLVMValueRef end)
{
    OWNED struct step *steps = alloc_array(run->count, sizeof *steps);
    for (size_t i = 0; i < run->count; i++)
        steps[i] = (struct step){.inst = run->items[i], .leader = &steps[i], .length = 1};
    find_chains(shapes, steps, run->count);
    unsigned count = share_out(steps, run->count, free_registers(unit, steps, run->count));
    OWNED value_list *batches = alloc_array(count + 2, sizeof *batches);
    for (struct step *step = steps; count > 1 && step < steps + run->count; step++) {
        unsigned places[] = {[STAGE_CHAIN] = 1 + first_of(step)->batch, [STAGE_AFTER] = count + 1};
        ARRAY_PUSH(&batches[places[step->stage]], step->inst);
    }
    ir_before(&unit->ir, end);
    for (unsigned i = 0; i < count + 2; i++) {
        ARRAY_FOR_EACH(inst, &batches[i])
            ir_move_here(&unit->ir, *inst);
        ARRAY_FREE(&batches[i]);
    }
}

static bool is_arithmetic(LLVMValueRef inst)
{
    return !LLVMIsAPHINode(inst) && LLVMGetTypeKind(LLVMTypeOf(inst)) != LLVMVoidTypeKind &&
           (op_of(inst) == OP_NONE || op_is_pure(op_of(inst)));
}

void pass_schedule_chains(struct unit *unit, struct region *region)
{
    LLVMValueRef fn = region->fn;
    OWNED_SHAPES struct shapes shapes = {0};
    OWNED value_list run = {0};
    FOR_EACH_INST(inst, fn) {
        if (is_arithmetic(inst)) {
            ARRAY_PUSH(&run, inst);
            continue;
        }
        if (run.count >= MIN_RUN && !shapes.unit)
            shapes = shapes_find(unit, fn, unit->width, unit->lane_dim);
        if (run.count >= MIN_RUN)
            order_run(unit, &shapes, &run, inst);
        run.count = 0;
    }
}
