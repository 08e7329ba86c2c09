#include "compiler/analysis/waiting.h"

#include "compiler/ir/ops.h"

struct search {
    const struct unit *unit;
    const struct cfg *cfg;
    value_list writes; /* of the whole kernel, to memory that work-items share */
    /* Of the loop in hand. */
    int header;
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

/* Drawing numbers from a counter that only moves one way, as a work queue does, is no poll: the
 * work-item brings the end nearer itself. */
static bool is_poll(const struct search *search, const struct access *read)
{
    if (read->op == OP_STORE || (read->op == OP_LOAD && !search->has_fence))
        return false;
    ARRAY_FOR_EACH(inst, &search->writes) {
        struct access write;
        access_read(*inst, &write);
        bool is_drawn = direction_of(read) && direction_of(read) == direction_of(&write);
        if (!is_drawn && access_may_overlap(search->unit, read, &write))
            return true;
    }
    return false;
}

static void follow(struct search *search, LLVMValueRef value)
{
    if (cfg_block_of(search->cfg, value) < search->header || map_get(&search->seen, value))
        return;
    map_put(&search->seen, value, value);
    ARRAY_PUSH(&search->work, value);
}

/* Follows the branches that may decide whether, and by which way, `block` is reached. */
static void follow_branches(struct search *search, int from, int block)
{
    for (int i = from; i < block; i++)
        follow(search, LLVMGetBasicBlockTerminator(search->cfg->blocks[i].ref));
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

static struct search open_search(const struct unit *unit, const struct cfg *cfg)
{
    struct search search = {.unit = unit, .cfg = cfg};
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        if (!access_read(inst, &access) || !access.value)
            continue;
        const struct object *object = access_object(unit, &access);
        if (!object || (object->home != HOME_PRIVATE && !object->is_twin))
            ARRAY_PUSH(&search.writes, inst);
    }
    return search;
}

static void close_search(struct search *search)
{
    ARRAY_FREE(&search->writes);
    ARRAY_FREE(&search->work);
}

bool waiting_is_possible(const struct unit *unit, const struct cfg *cfg)
{
    struct search search = open_search(unit, cfg);
    bool may_wait = false;
    for (; search.header < cfg->count && !may_wait; search.header++)
        may_wait = cfg_is_header(cfg, search.header) &&
                   survey(&search, cfg->blocks[search.header].loop_end) && ends_by_poll(&search);
    close_search(&search);
    return may_wait;
}

/* Where a loop ends by what the kernel itself writes, any of its accesses may have had a say. */
value_list waiting_find_deciders(const struct unit *unit, const struct cfg *cfg)
{
    value_list deciders = {0};
    struct search search = open_search(unit, cfg);
    search.has_fence = true;
    search.reads = &deciders;
    for (; search.header < cfg->count; search.header++) {
        if (!cfg_is_header(cfg, search.header) || !ends_by_poll(&search))
            continue;
        for (int i = search.header; i <= cfg->blocks[search.header].loop_end; i++)
            FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
                if (op_is_access(op_of(inst)))
                    ARRAY_PUSH(&deciders, inst);
    }
    close_search(&search);
    return deciders;
}
