/* The nest takes with it the branch of its preheader and the phis of its exits. What it needs
 * becomes parameters, and each exit passes its number and its phis to a marker. The function that
 * it came from is not valid meanwhile. */
#include "compiler/edit/isolate_loops.h"

#include "compiler/analysis/cfg.h"

enum { MAX_LOOPS = 64, MAX_BLOCKS = 2000 };

struct way_out {
    LLVMBasicBlockRef to;
    value_list stand_ins; /* for the phis */
};

struct loan {
    struct ir *ir;
    LLVMValueRef marker, fn;
    LLVMBasicBlockRef way_in;
    block_list blocks;
    struct map members;
    ARRAY(struct way_out) ways;
    value_list needs;
};

static bool is_large(const struct cfg *cfg, int first, int last)
{
    int loops = 0;
    for (int i = first; i <= last && loops <= MAX_LOOPS; i++)
        loops += cfg_is_header(cfg, i);
    return loops > MAX_LOOPS || last - first >= MAX_BLOCKS;
}

static void add_block(struct loan *loan, LLVMBasicBlockRef block)
{
    ARRAY_PUSH(&loan->blocks, block);
    map_add(&loan->members, block);
}

static void add_exit(struct loan *loan, LLVMBasicBlockRef exit)
{
    struct ir *ir = loan->ir;
    LLVMValueRef start = ir_after_phis(exit);
    struct way_out way = {.to = ir_split_before(ir, start)};
    LLVMBasicBlockRef head = ir_here(ir);
    OWNED value_list args = {0};
    ARRAY_PUSH(&args, ir_i32(ir, loan->ways.count));
    ir_before(ir, start);
    FOR_EACH_PHI(phi, head) {
        LLVMValueRef stand_in = LLVMBuildFreeze(ir->builder, LLVMGetPoison(LLVMTypeOf(phi)), "");
        LLVMReplaceAllUsesWith(phi, stand_in);
        ARRAY_PUSH(&way.stand_ins, stand_in);
        ARRAY_PUSH(&args, phi);
    }
    ir_at_end(ir, head);
    ir_call(ir, loan->marker, args.items, (unsigned)args.count);
    LLVMBuildRetVoid(ir->builder);
    add_block(loan, head);
    ARRAY_PUSH(&loan->ways, way);
}

static void gather(struct loan *loan, const struct cfg *cfg, int header)
{
    LLVMBasicBlockRef preheader = cfg_preheader(cfg, header);
    add_block(loan, ir_split_before(loan->ir, LLVMGetBasicBlockTerminator(preheader)));
    loan->way_in = ir_here(loan->ir);
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        add_block(loan, cfg->blocks[i].ref);
    for (int i = header; i <= cfg->blocks[header].loop_end; i++) {
        LLVMValueRef branch = cfg_terminator(cfg, i);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (!map_get(&loan->members, LLVMGetSuccessor(branch, k)))
                add_exit(loan, LLVMGetSuccessor(branch, k));
    }
}

/* Maps each to its position, plus 1. */
static void find_needs(struct loan *loan, struct map *positions)
{
    ARRAY_FOR_EACH(block, &loan->blocks)
        FOR_EACH_INST_IN(inst, *block)
            for (unsigned i = 0; i < ir_operand_count(inst); i++) {
                LLVMValueRef value = LLVMGetOperand(inst, i);
                bool is_outside = LLVMIsAInstruction(value)
                                      ? !map_get(&loan->members, LLVMGetInstructionParent(value))
                                      : LLVMIsAArgument(value) != NULL;
                if (is_outside && !map_get(positions, value) && ARRAY_PUSH(&loan->needs, value))
                    map_put(positions, value, (void *)(uintptr_t)loan->needs.count);
            }
}

static void lend(struct loan *loan)
{
    struct ir *ir = loan->ir;
    OWNED struct map positions = {0};
    find_needs(loan, &positions);
    OWNED ARRAY(LLVMTypeRef) types = {0};
    ARRAY_FOR_EACH(value, &loan->needs)
        ARRAY_PUSH(&types, LLVMTypeOf(*value));
    loan->fn = LLVMAddFunction(
        ir->module, "", LLVMFunctionType(ir->none, types.items, (unsigned)types.count, false));
    ir_add_attribute(ir, loan->fn, "null_pointer_is_valid", 0);
    ARRAY_FOR_EACH(block, &loan->blocks) {
        LLVMRemoveBasicBlockFromParent(*block);
        LLVMAppendExistingBasicBlock(loan->fn, *block);
    }
    FOR_EACH_INST(inst, loan->fn)
        for (unsigned i = 0; i < ir_operand_count(inst); i++) {
            uintptr_t position = (uintptr_t)map_get(&positions, LLVMGetOperand(inst, i));
            if (position)
                LLVMSetOperand(inst, i, LLVMGetParam(loan->fn, (unsigned)position - 1));
        }
}

static void rejoin(struct loan *loan, LLVMValueRef call)
{
    struct way_out *way = &loan->ways.items[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))];
    for (unsigned i = 0; i < way->stand_ins.count; i++)
        ir_replace(way->stand_ins.items[i], LLVMGetOperand(call, i + 1));
    LLVMValueRef end = LLVMGetNextInstruction(call);
    ir_before(loan->ir, end);
    ir_replace(end, LLVMBuildBr(loan->ir->builder, way->to));
}

/* An exit that the passes have shown is never taken keeps its stand-ins, and is unreachable. */
static void take_back(struct loan *loan)
{
    for (unsigned i = 0; i < loan->needs.count; i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(loan->fn, i), loan->needs.items[i]);
    ir_at_end(loan->ir, loan->way_in);
    LLVMBuildBr(loan->ir->builder, LLVMGetEntryBasicBlock(loan->fn));
    while (LLVMGetLastBasicBlock(loan->fn))
        LLVMMoveBasicBlockAfter(LLVMGetLastBasicBlock(loan->fn), loan->way_in);
    LLVMDeleteFunction(loan->fn);
    while (LLVMGetFirstUse(loan->marker)) {
        LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(loan->marker));
        rejoin(loan, call);
        LLVMInstructionEraseFromParent(call);
    }
    ARRAY_FOR_EACH(way, &loan->ways)
        ARRAY_FREE(&way->stand_ins);
    ARRAY_FREE(&loan->ways);
    ARRAY_FREE(&loan->blocks);
    ARRAY_FREE(&loan->needs);
    map_free(&loan->members);
}

static void run_on_nests(struct ir *ir, LLVMValueRef fn, const char *loop_passes)
{
    LLVMValueRef marker =
        LLVMAddFunction(ir->module, "way_out", LLVMFunctionType(ir->none, &ir->i32, 1, true));
    ir_add_attribute(ir, marker, "noduplicate", 0);
    ir_run(ir, fn, "unreachableblockelim,loop-simplify,lcssa");
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = 0; i < cfg.count; i++) {
        if (!cfg_is_header(&cfg, i) || is_large(&cfg, i, cfg.blocks[i].loop_end))
            continue;
        struct loan loan = {.ir = ir, .marker = marker};
        gather(&loan, &cfg, i);
        lend(&loan);
        ir_run(ir, loan.fn, loop_passes);
        take_back(&loan);
        i = cfg.blocks[i].loop_end;
    }
    LLVMDeleteFunction(marker);
    ir_run(ir, fn, "unreachableblockelim");
}

void isolate_loops_run(struct ir *ir, LLVMValueRef fn, const char *loop_passes)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    bool has_loops = cfg_deepest(&cfg) > 0, is_too_large = is_large(&cfg, 0, cfg.count - 1);
    if (has_loops && is_too_large)
        run_on_nests(ir, fn, loop_passes);
    else if (has_loops)
        ir_run(ir, fn, loop_passes);
}
