#include "compiler/vectorise/teams.h"

#include "compiler/analysis/loop.h"
#include "compiler/edit/clone.h"
#include "compiler/vectorise/loop_cost.h"

/* How many times longer than its instructions a loop's chain must take, for each member. */
#define MIN_WAITING 0.75

enum { MAX_STATE = 10 }; /* values that all members carry round the loop; more would spill */

static bool is_agreed(const struct shapes *shapes, LLVMValueRef branch)
{
    if (!ir_is_conditional(branch))
        return true;
    LLVMValueRef condition = LLVMGetCondition(branch);
    while (op_of(condition) == OP_ALONE)
        condition = LLVMGetOperand(condition, 0);
    return shape_is_uniform(shapes, condition);
}

/* Members run in step, so none may depend on when another does something. */
static bool can_run_in_step(const struct shapes *shapes, int header)
{
    FOR_EACH_INST_IN_LOOP(inst, &shapes->cfg, header) {
        enum op op = op_of(inst);
        bool is_plain = op == OP_NONE || op_is_pure(op) || op == OP_LOAD || op == OP_STORE ||
                        op == OP_POLL || op == OP_MISUSE || op == OP_NOTICE || op == OP_ALONE;
        if (!is_plain || LLVMIsAFenceInst(inst) ||
            (LLVMIsATerminatorInst(inst) && !is_agreed(shapes, inst)))
            return false;
    }
    return !shapes->unit->may_wait;
}

static unsigned size_for_innermost(const struct shapes *shapes, int header)
{
    struct loop_cost costs;
    unsigned state = 0, size = MIN(MAX_TEAM, shapes->width);
    if (!loop_cost_find(shapes, header, &costs) || costs.is_lengthwise)
        return 1;
    FOR_EACH_PHI(phi, shapes->cfg.blocks[header].ref)
        state += !shape_is_uniform(shapes, phi);
    while (size > 1 && (size * state > MAX_STATE || costs.chain < MIN_WAITING * size * costs.issue))
        size /= 2;
    return size;
}

/* The most that any of the deepest loops from `first` to `last` asks for. */
static unsigned size_for_deepest(const struct shapes *shapes, int first, int last)
{
    const struct cfg *cfg = &shapes->cfg;
    unsigned deepest = 0, size = 1;
    for (int i = first; i <= last; i++)
        deepest = MAX(deepest, cfg->blocks[i].depth);
    for (int i = first; i <= last; i++) {
        if (!cfg_is_header(cfg, i) || cfg->blocks[i].depth < deepest || !can_run_in_step(shapes, i))
            continue;
        unsigned own = size_for_innermost(shapes, i);
        size = MAX(size, own);
    }
    return size;
}

unsigned team_choose_size(const struct shapes *shapes, int header)
{
    return can_run_in_step(shapes, header)
               ? size_for_deepest(shapes, header, shapes->cfg.blocks[header].loop_end)
               : 1;
}

bool teams_suit_kernel(const struct shapes *shapes)
{
    return size_for_deepest(shapes, 0, shapes->cfg.count - 1) > 1;
}

LLVMValueRef team_value(const struct map *copies, unsigned member, LLVMValueRef value)
{
    LLVMValueRef own = map_get(&copies[member], value);
    return own ? own : clone_of(&copies[0], value);
}

void team_interleave(struct ir *ir, const struct shapes *shapes, int header, int end,
                     struct map *copies, const LLVMValueRef *lanes, unsigned size)
{
    OWNED value_list personal = {0};
    for (int i = header; i < end; i++)
        FOR_EACH_INST_IN(inst, shapes->cfg.blocks[i].ref)
            if (!LLVMIsATerminatorInst(inst) && !shape_is_uniform(shapes, inst))
                ARRAY_PUSH(&personal, inst);
    ARRAY_FOR_EACH(inst, &personal) {
        LLVMValueRef first = map_get(&copies[0], *inst);
        ir_before(ir, LLVMGetNextInstruction(first));
        for (unsigned member = 1; member < size; member++)
            map_put(&copies[member], *inst, ir_insert(ir, LLVMInstructionClone(first)));
    }
    ARRAY_FOR_EACH(inst, &personal)
        for (unsigned member = 0; member < size; member++) {
            LLVMValueRef copy = map_get(&copies[member], *inst);
            for (unsigned i = 0; i < ir_operand_count(copy); i++)
                LLVMSetOperand(copy, i, team_value(copies, member, LLVMGetOperand(*inst, i)));
            op_set_lanes(copy, lanes[member]);
        }
}
