#include "compiler/analysis/cfg.h"

#include "base/alloc.h"

int cfg_number(const struct cfg *cfg, LLVMBasicBlockRef block)
{
    const struct cfg_block *found = map_get(&cfg->numbers, block);
    return found ? (int)(found - cfg->blocks) : NO_BLOCK;
}

int cfg_block_of(const struct cfg *cfg, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) ? cfg_number(cfg, LLVMGetInstructionParent(value)) : NO_BLOCK;
}

bool cfg_loop_has_exit(const struct cfg *cfg, int header)
{
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, header, *succ))
                return true;
    return false;
}

unsigned cfg_deepest(const struct cfg *cfg)
{
    unsigned deepest = 0;
    for (int i = 0; i < cfg->count; i++)
        deepest = MAX(deepest, cfg->blocks[i].depth);
    return deepest;
}

bool cfg_dominates(const struct cfg *cfg, int above, int below)
{
    while (below > above)
        below = cfg->blocks[below].dominator;
    return below == above;
}

/* Later successors are visited first, so that the result follows the source. */
static block_list reverse_postorder(LLVMValueRef fn)
{
    struct visit {
        LLVMBasicBlockRef block;
        unsigned successors_done;
    };
    OWNED ARRAY(struct visit) path = {0};
    block_list order = {0};
    OWNED struct map seen = {0};
    ARRAY_PUSH(&path, (struct visit){LLVMGetEntryBasicBlock(fn), 0});
    while (path.count) {
        struct visit *top = &path.items[path.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(top->block);
        unsigned count = LLVMGetNumSuccessors(terminator);
        if (top->successors_done == count) {
            ARRAY_PUSH(&order, top->block);
            path.count--;
            continue;
        }
        LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, count - ++top->successors_done);
        if (map_add(&seen, next))
            ARRAY_PUSH(&path, (struct visit){next, 0});
    }
    for (size_t i = 0; i < order.count / 2; i++) {
        size_t j = order.count - 1 - i;
        LLVMBasicBlockRef swapped = order.items[i];
        order.items[i] = order.items[j];
        order.items[j] = swapped;
    }
    return order;
}

/* The nearest common dominator of those predecessors of `block` that have a dominator yet.
 * `visitors` has, for each block, the last block whose search came through it. A climb from one
 * predecessor stops where it meets the climb from another. */
static int common_dominator(const struct cfg *cfg, int block, int *visitors)
{
    int common = NO_BLOCK;
    ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds) {
        if (*pred && cfg->blocks[*pred].dominator == NO_BLOCK)
            continue;
        common = common == NO_BLOCK ? *pred : common;
        for (int other = *pred; other != common && visitors[other] != block;) {
            int *lower = other > common ? &other : &common;
            visitors[*lower] = block;
            *lower = cfg->blocks[*lower].dominator;
        }
    }
    return common;
}

/* The iteration of Cooper, Harvey and Kennedy. */
static void find_dominators(struct cfg *cfg)
{
    for (bool is_changed = true; is_changed;) {
        OWNED int *visitors = alloc_array((size_t)cfg->count, sizeof *visitors);
        is_changed = false;
        for (int i = 1; i < cfg->count; i++) {
            int dominator = common_dominator(cfg, i, visitors);
            is_changed |= dominator != cfg->blocks[i].dominator;
            cfg->blocks[i].dominator = dominator;
        }
    }
}

/* Walks back from the latches of `header`. Inner loops, which were found before, count as one node.
 */
static void find_loop(struct cfg *cfg, int header)
{
    OWNED int_list work = {0};
    ARRAY_FOR_EACH(pred, &cfg->blocks[header].preds)
        if (*pred >= header && cfg_dominates(cfg, header, *pred))
            ARRAY_PUSH(&work, *pred);
    if (work.count)
        cfg->blocks[header].loop = header;
    while (work.count) {
        int block = work.items[--work.count];
        if (cfg->blocks[block].loop == NO_BLOCK) {
            cfg->blocks[block].loop = header;
        } else {
            block = cfg->blocks[block].loop;
            while (cfg->blocks[block].outer_loop != NO_BLOCK)
                block = cfg->blocks[block].outer_loop;
            if (block == header)
                continue;
            cfg->blocks[block].outer_loop = header;
        }
        ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds)
            ARRAY_PUSH(&work, *pred);
    }
}

static struct cfg analyse(const block_list *order)
{
    struct cfg graph = {.blocks = alloc_array(order->count, sizeof *graph.blocks),
                        .count = (int)order->count};
    struct cfg *cfg = &graph;
    for (int i = 0; i < cfg->count; i++) {
        cfg->blocks[i] = (struct cfg_block){.ref = order->items[i],
                                            .dominator = NO_BLOCK,
                                            .loop = NO_BLOCK,
                                            .outer_loop = NO_BLOCK};
        map_put(&cfg->numbers, order->items[i], &cfg->blocks[i]);
    }
    for (int i = 0; i < cfg->count; i++) {
        LLVMValueRef terminator = cfg_terminator(cfg, i);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(terminator); k++) {
            int succ = cfg_number(cfg, LLVMGetSuccessor(terminator, k));
            ARRAY_PUSH(&cfg->blocks[i].succs, succ);
            ARRAY_PUSH(&cfg->blocks[succ].preds, i);
        }
    }
    find_dominators(cfg);
    for (int i = cfg->count - 1; i > 0; i--)
        find_loop(cfg, i);
    for (int i = 0; i < cfg->count; i++)
        for (int loop = cfg->blocks[i].loop; loop != NO_BLOCK;
             loop = cfg->blocks[loop].outer_loop) {
            cfg->blocks[loop].loop_end = i;
            cfg->blocks[i].depth++;
        }
    return graph;
}

/* Where a block hangs in the dominator tree once each loop counts as a single node. A loop's exits
 * hang from its header, to be placed after the whole loop. */
static int tree_parent(const struct cfg *cfg, int block, bool *is_exit)
{
    int around =
        cfg_is_header(cfg, block) ? cfg->blocks[block].outer_loop : cfg->blocks[block].loop;
    int parent = cfg->blocks[block].dominator;
    *is_exit = false;
    for (int loop = cfg->blocks[parent].loop; loop != around && loop != NO_BLOCK;
         loop = cfg->blocks[loop].outer_loop) {
        parent = loop;
        *is_exit = true;
    }
    return parent;
}

static block_list compact_order(const struct cfg *cfg)
{
    /* Two lists for each block, last child first: its exits, then its other children. */
    OWNED int_list *children = alloc_array(2 * (size_t)cfg->count, sizeof *children), work = {0};
    for (int i = cfg->count - 1; i > 0; i--) {
        bool is_exit;
        int parent = tree_parent(cfg, i, &is_exit);
        ARRAY_PUSH(&children[2 * parent + !is_exit], i);
    }
    block_list order = {0};
    ARRAY_PUSH(&work, 0);
    while (work.count) {
        int block = work.items[--work.count];
        ARRAY_PUSH(&order, cfg->blocks[block].ref);
        for (int list = 2 * block; list < 2 * block + 2; list++) {
            ARRAY_FOR_EACH(child, &children[list])
                ARRAY_PUSH(&work, *child);
            ARRAY_FREE(&children[list]);
        }
    }
    return order;
}

struct cfg cfg_build(LLVMValueRef fn)
{
    OWNED block_list first = reverse_postorder(fn);
    OWNED_CFG struct cfg draft = analyse(&first);
    OWNED block_list second = compact_order(&draft);
    return analyse(&second);
}

void cfg_free(struct cfg *cfg)
{
    for (int i = 0; i < cfg->count; i++) {
        ARRAY_FREE(&cfg->blocks[i].preds);
        ARRAY_FREE(&cfg->blocks[i].succs);
    }
    free(cfg->blocks);
    map_free(&cfg->numbers);
}

bool cfg_is_reducible(LLVMValueRef fn)
{
    OWNED block_list order = reverse_postorder(fn);
    OWNED_CFG struct cfg cfg = analyse(&order);
    bool is_each_a_loop = true;
    for (int i = 0; i < cfg.count; i++)
        ARRAY_FOR_EACH(succ, &cfg.blocks[i].succs)
            is_each_a_loop &= *succ > i || cfg_dominates(&cfg, *succ, i);
    return is_each_a_loop;
}

value_list cfg_list_instructions(LLVMValueRef fn)
{
    value_list all = {0};
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            ARRAY_PUSH(&all, inst);
    return all;
}

void cfg_mark_reached(LLVMValueRef first, const struct map *ends, struct map *reached, void *mark)
{
    OWNED value_list pending = {0};
    ARRAY_PUSH(&pending, first);
    while (pending.count)
        for (LLVMValueRef inst = pending.items[--pending.count];
             inst && !map_get(ends, inst) && !map_get(reached, inst);
             inst = LLVMGetNextInstruction(inst)) {
            map_put(reached, inst, mark);
            for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
                ARRAY_PUSH(&pending, LLVMGetFirstInstruction(LLVMGetSuccessor(inst, i)));
        }
}
