#include "compiler/analysis/waiting.h"

#include <string.h>

#include "base/alloc.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/retry.h"
#include "compiler/ir/ops.h"

struct search {
    const struct unit *unit;
    const struct cfg *cfg;
    value_list writes; /* of the whole kernel, to memory that work-items share */
    /* Of the loop in hand. */
    int header;
    bool *is_past;  /* by block: it leads to the loop, and cannot run again after it */
    bool has_fence; /* after which a plain load reads afresh */
    bool has_poll;
    struct map seen;
    value_list work;
    value_list *reads; /* if not NULL, takes those that are passed on the way */
};

/* The sign of the constant that an atomic adds; 0 for any other access. */
static int direction_of(const struct access *access)
{
    int64_t step;
    if (access->op != OP_ATOMIC || !ir_is_constant_int(access->value, &step))
        return 0;
    int sign = (step > 0) - (step < 0);
    return access->atomic == LLVMAtomicRMWBinOpAdd   ? sign
           : access->atomic == LLVMAtomicRMWBinOpSub ? -sign
                                                     : 0;
}

/* Whether `read` may be looking for another work-item's write. Two kinds of write do not count. One
 * moves a counter the same way as `read` does, as in a work queue: the work-item then brings the
 * end nearer by itself. The other comes before the loop: on the vector path all lanes have made it
 * by then, whereas on the scalar path a later work-item would never get to it.
 */
static bool is_poll(const struct search *search, const struct access *read)
{
    bool is_plain = read->op != OP_ATOMIC && !(read->flags & ACCESS_VOLATILE);
    if (read->op == OP_STORE || (is_plain && !search->has_fence))
        return false;
    ARRAY_FOR_EACH(inst, &search->writes) {
        if (search->is_past[cfg_block_of(search->cfg, *inst)])
            continue;
        struct access write;
        access_read(*inst, &write);
        bool is_drawn = direction_of(read) && direction_of(read) == direction_of(&write);
        if (!is_drawn && dependence_may_share_object(search->unit, read, &write))
            return true;
    }
    return false;
}

static void follow(struct search *search, LLVMValueRef value)
{
    if (cfg_block_of(search->cfg, value) >= search->header && map_add(&search->seen, value))
        ARRAY_PUSH(&search->work, value);
}

/* Follows the branches that may decide whether, and by which way, `block` is reached. Those whose
 * ways have all met again before it do not. */
static void follow_branches(struct search *search, int from, int block)
{
    for (int i = from, farthest = from; i < block; i++) {
        from = farthest == i ? i : from;
        ARRAY_FOR_EACH(succ, &search->cfg->blocks[i].succs)
            farthest = MAX(farthest, *succ);
    }
    for (int i = from; i < block; i++)
        follow(search, cfg_terminator(search->cfg, i));
}

static bool leads_to_poll(struct search *search)
{
    const struct cfg *cfg = search->cfg;
    while (search->work.count) {
        LLVMValueRef inst = search->work.items[--search->work.count];
        int block = cfg_block_of(cfg, inst);
        struct access access;
        bool is_read = access_read(inst, &access);
        /* A private variable that has stayed in memory may hold the result of any poll. */
        if (is_read && (is_poll(search, &access) || access_may_be_private(search->unit, &access)))
            return true;
        if (is_read && search->reads)
            ARRAY_PUSH(search->reads, inst);
        if (LLVMIsAPHINode(inst) && !cfg_is_header(cfg, block))
            follow_branches(search, MAX(cfg->blocks[block].dominator, search->header), block);
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            follow(search, LLVMGetOperand(inst, i));
    }
    return false;
}

/* False if the loop cannot wait. At a barrier on every iteration, the others have their turn. */
static bool survey(struct search *search, int latch)
{
    const struct cfg *cfg = search->cfg;
    search->has_fence = search->has_poll = false;
    for (int i = search->header; i <= latch; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            if (op_of(inst) == OP_BARRIER && cfg_dominates(cfg, i, latch))
                return false;
            search->has_fence |= LLVMIsAFenceInst(inst) != NULL;
        }
    for (int i = search->header; i <= latch && !search->has_poll; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            search->has_poll |= access_read(inst, &access) && is_poll(search, &access);
        }
    return search->has_poll;
}

static bool ends_by_poll(struct search *search)
{
    const struct cfg *cfg = search->cfg;
    int header = search->header, latch = cfg->blocks[header].loop_end;
    for (int i = header; i <= latch; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, header, *succ))
                follow_branches(search, cfg_dominates(cfg, i, latch) ? i : header, i + 1);
    bool has_poll = leads_to_poll(search);
    map_free(&search->seen);
    search->work.count = 0;
    return has_poll;
}

/* False if no loop begins at the block. Blocks must be entered in order. */
static bool enter_loop(struct search *search, int header)
{
    const struct cfg *cfg = search->cfg;
    search->header = header;
    if (!cfg_is_header(cfg, header) || cfg->blocks[header].outer_loop != NO_BLOCK)
        return cfg_is_header(cfg, header);
    memset(search->is_past, 0, (size_t)header * sizeof *search->is_past);
    for (int i = header; i > 0; i--)
        ARRAY_FOR_EACH(pred, &cfg->blocks[i].preds)
            if (*pred < i && (i == header || search->is_past[i]))
                search->is_past[*pred] = true;
    return true;
}

static struct search open_search(const struct unit *unit, const struct cfg *cfg)
{
    struct search search = {.unit = unit, .cfg = cfg};
    search.is_past = alloc_array((size_t)cfg->count, sizeof *search.is_past);
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        if (!access_read(inst, &access) || access_only_reads(&access) ||
            cfg_block_of(cfg, inst) == NO_BLOCK)
            continue;
        const struct object *object = access_object(unit, &access);
        if (!object || (object->home != HOME_PRIVATE && !object->is_shadow))
            ARRAY_PUSH(&search.writes, inst);
    }
    return search;
}

static void close_search(struct search *search)
{
    free(search->is_past);
    ARRAY_FREE(&search->writes);
    ARRAY_FREE(&search->work);
}

bool waiting_is_possible(const struct unit *unit, const struct cfg *cfg)
{
    OWNED_BY(close_search) struct search search = open_search(unit, cfg);
    bool may_wait = false;
    for (int i = 0; i < cfg->count && !may_wait; i++)
        may_wait = enter_loop(&search, i) && survey(&search, cfg->blocks[i].loop_end) &&
                   ends_by_poll(&search) && !retry_is_loop(unit, cfg, i);
    return may_wait;
}

/* Where a loop ends by what the kernel itself writes, any of its accesses may have had a say. */
value_list waiting_find_deciders(const struct unit *unit, const struct cfg *cfg)
{
    value_list deciders = {0};
    OWNED_BY(close_search) struct search search = open_search(unit, cfg);
    search.has_fence = true;
    search.reads = &deciders;
    for (int header = 0; header < cfg->count; header++) {
        if (!enter_loop(&search, header) || !ends_by_poll(&search))
            continue;
        FOR_EACH_INST_IN_LOOP(inst, cfg, header)
            if (op_is_access(op_of(inst)))
                ARRAY_PUSH(&deciders, inst);
    }
    return deciders;
}
