/* Optimises one work-item's code with LLVM's scalar passes, in rounds: unrolling makes offsets
 * constant, which lets private arrays and table look-ups go, which makes more constant.
 *
 * Passes that thread jumps, widen counters or copy code into predecessors are left out, since they
 * turn values that are uniform or contiguous across work-items into ones that are not. Needs:
 * bounds. */
#include "base/alloc.h"
#include "compiler/checks/combine.h"
#include "compiler/checks/passes.h"
#include "compiler/ir/apart.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/ops.h"

#define TIDY "simplifycfg,early-cse<memssa>"
#define LOOPS                                                                                      \
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm)"

enum {
    MAX_ROUNDS = 4,
    MAX_REASSOCIATED_TERMS = 256,
    MAX_UNROLLED_OBJECT_BYTES = 2048,
    MAX_UNROLLED_INSTRUCTIONS = 32768,
    MAX_UNROLLED_TRIPS = 256, /* as native/target.c tells LLVM */
    MAX_INDEX_DEPTH = 20,
    MAX_TRIANGLE_SIDE = 32
};

typedef ARRAY(int) header_list;

struct search {
    const struct unit *unit;
    const struct cfg *cfg;
    struct map seen;
    header_list headers; /* of the loops whose counters have been met */
    bool has_data;       /* has been met too, which no unrolling makes constant */
};

static bool is_data(const struct unit *unit, LLVMValueRef op)
{
    struct access access;
    const struct object *object =
        access_read(op, &access) ? unit_object(unit, access.handle) : NULL;
    return op_of(op) == OP_QUERY || op_of(op) == OP_ARG || op_of(op) == OP_ATOMIC ||
           (object && object->home != HOME_PRIVATE && object->home != HOME_CONSTANT);
}

static void find_loops_behind(struct search *search, LLVMValueRef index, unsigned depth)
{
    const struct cfg *cfg = search->cfg;
    int block = cfg_block_of(cfg, index);
    if (block == NO_BLOCK || !depth || map_get(&search->seen, index))
        return;
    map_put(&search->seen, index, index);
    if (op_of(index) != OP_NONE) {
        search->has_data |= is_data(search->unit, index);
        if (op_of(index) == OP_LOAD) /* a table may hold the index */
            find_loops_behind(search, LLVMGetOperand(index, 1), depth - 1);
        return;
    }
    if (LLVMIsAPHINode(index) && cfg_is_header(cfg, block))
        ARRAY_PUSH(&search->headers, block);
    else if (LLVMIsAPHINode(index)) /* the branch that chooses */
        find_loops_behind(
            search, LLVMGetBasicBlockTerminator(cfg->blocks[cfg->blocks[block].dominator].ref),
            depth - 1);
    for (unsigned i = 0; i < ir_operand_count(index); i++)
        find_loops_behind(search, LLVMGetOperand(index, i), depth - 1);
}

static LLVMValueRef latch_branch(const struct cfg *cfg, int header)
{
    return LLVMGetBasicBlockTerminator(cfg->blocks[cfg->blocks[header].loop_end].ref);
}

/* What the latch compares its counter with, or NULL. */
static LLVMValueRef loop_bound(const struct cfg *cfg, int header)
{
    LLVMValueRef branch = latch_branch(cfg, header);
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) &&
                   LLVMIsAICmpInst(LLVMGetCondition(branch))
               ? LLVMGetOperand(LLVMGetCondition(branch), 1)
               : NULL;
}

/* Unrolling a long loop can give each copy of an inner one a constant bound. The code then grows
 * with the square of the length, since LLVM's limit is for each loop alone. */
static bool has_large_triangle(const struct cfg *cfg, const header_list *headers)
{
    ARRAY_FOR_EACH(outer, headers) {
        LLVMValueRef bound = loop_bound(cfg, *outer);
        int64_t side;
        if (!bound || !ir_is_constant_int(bound, &side) || side <= MAX_TRIANGLE_SIDE)
            continue;
        ARRAY_FOR_EACH(inner, headers)
            if (*inner > *outer && *inner <= cfg->blocks[*outer].loop_end &&
                (!(bound = loop_bound(cfg, *inner)) || !LLVMIsAConstant(bound)))
                return true;
    }
    return false;
}

/* An array stays in memory if any index depends on data, and then unrolling gains little. */
static void choose_loops_over(const struct unit *unit, const struct cfg *cfg,
                              const struct object *object, bool *is_chosen)
{
    struct search search = {.unit = unit, .cfg = cfg};
    FOR_EACH_USE(use, object->handle)
        if (op_is_access(op_of(LLVMGetUser(use))))
            find_loops_behind(&search, LLVMGetOperand(LLVMGetUser(use), 1), MAX_INDEX_DEPTH);
    if (!search.has_data && !has_large_triangle(cfg, &search.headers))
        ARRAY_FOR_EACH(header, &search.headers)
            is_chosen[*header] = true;
    ARRAY_FREE(&search.headers);
    map_free(&search.seen);
}

/* About how many copies unrolling makes: 1 unless the loop counts between near constants. */
static uint64_t estimate_copies(const struct cfg *cfg, int header)
{
    LLVMValueRef bound = loop_bound(cfg, header);
    int64_t first, last, step;
    if (!bound || !ir_is_constant_int(bound, &last))
        return 1;
    LLVMValueRef tested = LLVMGetOperand(LLVMGetCondition(latch_branch(cfg, header)), 0);
    FOR_EACH_PHI(phi, cfg->blocks[header].ref) {
        bool is_latch_first =
            LLVMGetIncomingBlock(phi, 0) == cfg->blocks[cfg->blocks[header].loop_end].ref;
        if (LLVMCountIncoming(phi) != 2)
            break;
        LLVMValueRef next = LLVMGetIncomingValue(phi, !is_latch_first);
        if ((tested != phi && tested != next) || LLVMGetInstructionOpcode(next) != LLVMAdd ||
            !ir_is_constant_int(LLVMGetOperand(next, 1), &step) || !step ||
            !ir_is_constant_int(LLVMGetIncomingValue(phi, is_latch_first), &first))
            continue;
        double trips = ((double)last - (double)first) / (double)step + (tested == phi);
        return trips >= 1 && trips <= (double)MAX_UNROLLED_TRIPS ? (uint64_t)trips : 1;
    }
    return 1;
}

/* LLVM obeys a request to unroll whatever the size, so a nest of short loops could grow without
 * limit. Inner loops, which come later in the graph, have the first claim. */
static void unroll_chosen_loops(struct ir *ir, const struct cfg *cfg, const bool *is_chosen)
{
    uint64_t *sizes = alloc_array((size_t)cfg->count, sizeof *sizes);
    for (int i = cfg->count - 1; i >= 0; i--) {
        const struct cfg_block *block = &cfg->blocks[i];
        FOR_EACH_INST_IN(inst, block->ref)
            sizes[i]++;
        uint64_t unrolled = is_chosen[i] ? sizes[i] * estimate_copies(cfg, i) : 0;
        if (unrolled && unrolled <= MAX_UNROLLED_INSTRUCTIONS) {
            ir_hint_loop(ir, latch_branch(cfg, i), "llvm.loop.unroll.full", 0);
            sizes[i] = unrolled;
        }
        int around = cfg_is_header(cfg, i) ? block->outer_loop : block->loop;
        if (around != NO_BLOCK)
            sizes[around] += sizes[i];
    }
    free(sizes);
}

static void hint_loops(struct unit *unit)
{
    struct cfg cfg;
    cfg_build(&cfg, unit->fn);
    bool *is_chosen = alloc_array((size_t)cfg.count, sizeof *is_chosen);
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->home == HOME_PRIVATE && object->size_bytes <= MAX_UNROLLED_OBJECT_BYTES)
            choose_loops_over(unit, &cfg, object, is_chosen);
    unroll_chosen_loops(&unit->ir, &cfg, is_chosen);
    free(is_chosen);
    cfg_free(&cfg);
}

/* LLVM's `reassociate` moves a whole sum to its end, so that all its terms are live at once. */
static bool has_long_chain(LLVMValueRef fn)
{
    struct map terms = {0};
    uintptr_t most = 0;
    FOR_EACH_INST(inst, fn) {
        uintptr_t count = 0;
        for (unsigned i = 0; LLVMIsABinaryOperator(inst) && i < 2; i++) {
            LLVMValueRef operand = LLVMGetOperand(inst, i);
            bool is_link = LLVMGetInstructionOpcode(operand) == LLVMGetInstructionOpcode(inst) &&
                           !LLVMGetNextUse(LLVMGetFirstUse(operand));
            count += is_link ? (uintptr_t)map_get(&terms, operand) : 1;
        }
        if (count)
            map_put(&terms, inst, (void *)count);
        most = MAX(most, count);
    }
    map_free(&terms);
    return most > MAX_REASSOCIATED_TERMS;
}

static bool builds_structs(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAInsertValueInst(inst))
            return true;
    return false;
}

static void settle(struct unit *unit)
{
    pass_fold(unit);
    pass_promote(unit);
}

void pass_optimise(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    pass_fold(unit);
    if (unit->is_unoptimised) {
        ir_run(ir, unit->fn, "instsimplify,dce");
        /* Sub-groups need the vector path, which holds no struct inside another. */
        if (unit->info->uses_sub_groups && builds_structs(unit->fn))
            combine_run(unit, unit->fn, "adce");
        return;
    }
    ir_run(ir, unit->fn, "early-cse,sccp,simplifycfg");
    combine_run(unit, unit->fn, TIDY);
    pass_switches(unit);
    settle(unit);
    for (unsigned round = 0, before = unit->progress - 1;
         round < MAX_ROUNDS && before != unit->progress; round++) {
        before = unit->progress;
        apart_run(ir, unit->fn, LOOPS ",loop-simplify");
        hint_loops(unit);
        apart_run(ir, unit->fn, "loop(loop-unroll-full)");
        ir_run(ir, unit->fn, "sccp");
        combine_run(unit, unit->fn, TIDY);
        settle(unit);
    }
    if (!has_long_chain(unit->fn))
        ir_run(ir, unit->fn, "reassociate");
    ir_run(ir, unit->fn, "correlated-propagation,adce");
    apart_run(ir, unit->fn, "loop-mssa(licm)");
    combine_run(unit, unit->fn, TIDY);
    pass_harden(unit);
}
