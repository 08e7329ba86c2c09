/* Makes each region's section a loop that goes round once and is marked to run lane by lane.
 *
 * A section that may wait takes in every access that a wait could depend on, so each lane goes
 * through them all before the next starts, just as on the scalar path. It has one way in and one
 * way out, and lies in no loop, since a lock may be held from one iteration to the next. Needs:
 * regions, and no later pass that simplifies their control flow. */
#include "compiler/analysis/dependence.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/vectorise/passes.h"
#include "compiler/vectorise/sections.h"

/* Instructions, counting those in loops several times. Fewer would not pay for taking the lanes
 * apart. */
enum { MIN_WORK_OUTSIDE = 48 };

/* The first and the last instruction that a section must hold. */
struct span {
    LLVMValueRef first, last;
    bool has_loop; /* around any of them */
};

static bool is_polling(LLVMValueRef inst)
{
    return LLVMIsAFenceInst(inst) || op_of(inst) == OP_ATOMIC || op_of(inst) == OP_VOLATILE_LOAD;
}

/* One read of each object that the kernel may poll. After a fence, any read may be a poll. */
static value_list list_polls(LLVMValueRef fn)
{
    value_list polls = {0};
    OWNED struct map handles = {0};
    bool has_fence = false;
    FOR_EACH_INST(inst, fn)
        has_fence |= LLVMIsAFenceInst(inst) != NULL;
    FOR_EACH_INST(inst, fn) {
        struct access read;
        if (access_read(inst, &read) && (is_polling(inst) || (has_fence && !read.value)) &&
            map_add(&handles, read.handle))
            ARRAY_PUSH(&polls, inst);
    }
    return polls;
}

static bool must_be_inside(const struct unit *unit, const value_list *polls, LLVMValueRef inst)
{
    struct access access, poll;
    if (!access_read(inst, &access))
        return unit->may_wait && is_polling(inst);
    const struct object *object = access_object(unit, &access);
    if (object && object->home == HOME_PRIVATE)
        return object->is_roamed;
    ARRAY_FOR_EACH(read, polls)
        if (access_read(*read, &poll) && dependence_may_share_object(unit, &access, &poll) &&
            (access.value || is_polling(inst)))
            return true;
    return false;
}

static struct span find_span(const struct unit *unit, const struct cfg *cfg)
{
    struct span span = {0};
    OWNED value_list polls = {0};
    if (unit->may_wait)
        polls = list_polls(LLVMGetBasicBlockParent(cfg->blocks[0].ref));
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (must_be_inside(unit, &polls, inst))
                span = (struct span){span.first ? span.first : inst, inst,
                                     span.has_loop || cfg->blocks[i].depth};
    return span;
}

static int outermost(const struct cfg *cfg, int block)
{
    while (cfg->blocks[block].depth > 1 || (cfg->blocks[block].depth && !cfg_is_header(cfg, block)))
        block = cfg_is_header(cfg, block) ? cfg->blocks[block].outer_loop : cfg->blocks[block].loop;
    return block;
}

bool sections_can_be_made(const struct cfg *cfg)
{
    /* A loop with no way out would be a second way out of a section. */
    for (int i = 0; i < cfg->count; i++)
        if (cfg_is_header(cfg, i) && !cfg_loop_has_exit(cfg, i))
            return false;
    return true;
}

bool sections_leave_enough(const struct unit *unit, const struct cfg *cfg)
{
    struct span span = find_span(unit, cfg);
    if (!span.first)
        return true;
    int first = outermost(cfg, cfg_block_of(cfg, span.first)),
        last = outermost(cfg, cfg_block_of(cfg, span.last));
    last = cfg->blocks[last].depth ? cfg->blocks[last].loop_end : last;
    double outside = 0;
    for (int i = 0; i < cfg->count; i++) {
        bool is_inside = i > first ? i <= last : i == first && cfg->blocks[i].depth;
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            is_inside |= inst == span.first;
            outside += is_inside ? 0 : cfg_weight(cfg, i);
        }
    }
    return outside >= (double)MIN_WORK_OUTSIDE;
}

/* Gives the function one last block, and moves to its start the questions that only a whole vector
 * can ask. */
static void gather_ends(struct ir *ir, LLVMValueRef fn)
{
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn));
    LLVMBasicBlockRef end = LLVMCreateBasicBlockInContext(ir->context, "end");
    FOR_EACH_INST(inst, fn)
        if (op_of(inst) == OP_QUERY && inst != start) {
            ir_before(ir, start);
            ir_move_here(ir, inst);
        } else if (op_of(inst) == OP_QUERY) {
            start = LLVMGetNextInstruction(inst);
        }
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAReturnInst(inst) || LLVMIsAUnreachableInst(inst)) {
            ir_before(ir, inst);
            LLVMBuildBr(ir->builder, end);
            LLVMInstructionEraseFromParent(inst);
        }
    LLVMAppendExistingBasicBlock(fn, end);
    ir_at_end(ir, end);
    LLVMBuildRetVoid(ir->builder);
}

/* The first block after `last` that every way from `start` leads to. NO_BLOCK if something before
 * that can be entered by another way. */
static int find_way_out(const struct cfg *cfg, int start, int last)
{
    for (int i = start, farthest = start;; i++) {
        if (i > last && farthest == i && !cfg->blocks[i].depth)
            return i;
        if (!cfg_dominates(cfg, start, i))
            return NO_BLOCK;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            farthest = MAX(farthest, *succ);
    }
}

/* Has the blocks from `start` up to `after` leave by a new latch, and returns that. */
static LLVMBasicBlockRef add_latch(struct ir *ir, const struct cfg *cfg, int start, int after)
{
    LLVMBasicBlockRef exit = cfg->blocks[after].ref,
                      latch = LLVMInsertBasicBlockInContext(ir->context, exit, "section_end");
    for (int i = start; i < after; i++) {
        LLVMValueRef branch = cfg_terminator(cfg, i);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (LLVMGetSuccessor(branch, k) == exit)
                LLVMSetSuccessor(branch, k, latch);
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (op_of(inst) == OP_FEW)
                ir_replace(inst, ir_int(ir->i1, 1));
    }
    return latch;
}

/* All values that cross blocks are in variables, so only the branches have to change. The section
 * holds at least the blocks from `head` to `tail`. */
static void wrap(struct unit *unit, LLVMValueRef fn, LLVMBasicBlockRef head, LLVMBasicBlockRef tail)
{
    struct ir *ir = &unit->ir;
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    int start = cfg_number(&cfg, head), after = NO_BLOCK;
    for (;; start = cfg.blocks[start].dominator)
        if (!cfg.blocks[start].depth &&
            (after = find_way_out(&cfg, start, cfg_number(&cfg, tail))) != NO_BLOCK)
            break;
    LLVMBasicBlockRef latch = add_latch(ir, &cfg, start, after);
    LLVMBasicBlockRef header = cfg.blocks[start].ref;
    if (header != head) { /* only its branch has to be inside */
        ir_split_before(ir, cfg_terminator(&cfg, start));
        LLVMBuildBr(ir->builder, header);
    }
    ir_at_end(ir, latch);
    LLVMValueRef is_repeated = ir_int(ir->i1, 0);
    LLVMBuildCondBr(ir->builder, op_build(unit, OP_ALONE, ir->i1, &is_repeated, 1), header,
                    cfg.blocks[after].ref);
}

void pass_serialise_sections(struct unit *unit, struct region *region)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef fn = region->fn;
    loops_normalise(ir, fn);
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    struct span span = find_span(unit, &cfg);
    if (!span.has_loop)
        return;
    gather_ends(ir, fn);
    LLVMBasicBlockRef rest = ir_split_before(ir, LLVMGetNextInstruction(span.last));
    LLVMBuildBr(ir->builder, rest);
    LLVMBasicBlockRef head = ir_split_before(ir, span.first);
    LLVMBuildBr(ir->builder, head);
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(span.last);
    ir_run(ir, fn, "reg2mem");
    wrap(unit, fn, head, tail);
    ir_run(ir, fn, "mem2reg,dce");
}
