#include "compiler/analysis/flow.h"

bool flow_is_pending(const struct flow_block *flow, int running, int block)
{
    ARRAY_FOR_EACH(pending, &flow[running].pending)
        if (*pending == block)
            return true;
    return false;
}

static int lower(int one, int other)
{
    return one == NO_BLOCK || (other != NO_BLOCK && other < one) ? other : one;
}

int flow_next(const struct flow_block *flow, int running, int one, int other)
{
    return lower(lower(one, other),
                 flow[running].pending.count ? flow[running].pending.items[0] : NO_BLOCK);
}

static bool add_pending(struct flow_block *flow, int running, int block)
{
    if (block == NO_BLOCK || block == running || flow_is_pending(flow, running, block))
        return false;
    ARRAY_PUSH(&flow[running].pending, block);
    int *items = flow[running].pending.items;
    size_t at = flow[running].pending.count - 1;
    for (; at && items[at - 1] > block; at--)
        items[at] = items[at - 1];
    items[at] = block;
    return true;
}

static bool pass_on(struct flow_block *flow, int running, int one, int other)
{
    int next = flow_next(flow, running, one, other);
    if (next == NO_BLOCK)
        return false;
    bool is_changed = add_pending(flow, next, one);
    is_changed |= add_pending(flow, next, other);
    for (size_t i = 0; i < flow[running].pending.count; i++)
        is_changed |= add_pending(flow, next, flow[running].pending.items[i]);
    return is_changed;
}

static void find_pending(struct flow_block *flow, const struct cfg *cfg)
{
    for (int i = 0; i < cfg->count; i++)
        flow[i].pending.count = 0;
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (int i = 0; i < cfg->count; i++) {
            const int *succs = cfg->blocks[i].succs.items;
            /* A block may find that it has no lanes, or may return. */
            is_changed |= pass_on(flow, i, NO_BLOCK, NO_BLOCK);
            if (!flow[i].is_divergent) {
                ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
                    is_changed |= pass_on(flow, i, *succ, NO_BLOCK);
                continue;
            }
            is_changed |= pass_on(flow, i, succs[0], succs[1]);
            if (MIN(succs[0], succs[1]) <= i) /* the loop has run out of lanes */
                is_changed |= pass_on(flow, i, MAX(succs[0], succs[1]), NO_BLOCK);
        }
    }
}

/* The block at the end of the chain of mask sources. Shortens the chain for later calls. */
static int mask_root(struct flow_block *flow, int block)
{
    while (flow[block].mask_source != block) {
        flow[block].mask_source = flow[flow[block].mask_source].mask_source;
        block = flow[block].mask_source;
    }
    return block;
}

/* Whether the lanes of `first` get past `last` only all together, or by way of the block after it.
 */
static bool stays_together(struct flow_block *flow, const struct cfg *cfg, int first, int last,
                           int allowed)
{
    int root = mask_root(flow, first);
    for (int i = first; i <= last; i++) {
        bool escapes = cfg->blocks[i].succs.count == 0;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            escapes |= *succ > last && *succ != allowed;
        if (escapes && (flow[i].is_divergent || mask_root(flow, i) != root))
            return false;
    }
    return true;
}

static int find_mask_source(struct flow_block *flow, const struct cfg *cfg, int block)
{
    const struct cfg_block *self = &cfg->blocks[block];
    int above = self->dominator;
    if (self->preds.count == 1 && cfg->blocks[above].loop == self->loop)
        return flow[above].is_divergent ? block : above;
    while (cfg->blocks[above].loop != self->loop)
        above = cfg->blocks[above].dominator;
    return stays_together(flow, cfg, above, block - 1, block) ? above : block;
}

void flow_find(struct flow_block *flow, const struct cfg *cfg)
{
    find_pending(flow, cfg);
    for (int i = 0; i < cfg->count; i++) {
        flow[i].is_join = false;
        ARRAY_FOR_EACH(pred, &cfg->blocks[i].preds)
            flow[i].is_join |= flow_is_pending(flow, *pred, i);
        flow[i].mask_source = i == 0 || cfg_is_header(cfg, i) ? i : find_mask_source(flow, cfg, i);
        /* A loop that lanes leave only together keeps the mask of its preheader. */
        for (int loop = cfg->blocks[i].loop; loop != NO_BLOCK && cfg->blocks[loop].loop_end == i;
             loop = cfg->blocks[loop].outer_loop)
            if (stays_together(flow, cfg, loop, i, NO_BLOCK))
                flow[loop].mask_source = cfg->blocks[loop].dominator;
    }
    for (int i = 0; i < cfg->count; i++)
        flow[i].mask_source = mask_root(flow, i);
}
