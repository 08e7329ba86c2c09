#include "compiler/analysis/idle.h"

#include "compiler/analysis/dependence.h"
#include "compiler/analysis/loop.h"

struct iteration {
    const struct unit *unit;
    const struct cfg *cfg;
    int header;
    value_list reads, writes; /* an atomic may be in both */
    bool has_fence;
};

/* Adds to `reached` what the loop computes from the values in `work`, and those. Empties `work`. */
static void spread(const struct iteration *loop, value_list *work, struct map *reached)
{
    while (work->count) {
        LLVMValueRef value = work->items[--work->count];
        if (!cfg_is_in_loop(loop->cfg, loop->header, cfg_block_of(loop->cfg, value)) ||
            !map_add(reached, value))
            continue;
        FOR_EACH_USE(use, value)
            ARRAY_PUSH(work, LLVMGetUser(use));
    }
}

/* Whether a value that each iteration makes from that of the last, such as a counter, has a say in
 * a branch or an access. One that only holds the latest poll does not count. */
static bool is_driven_by_values(const struct iteration *loop)
{
    LLVMBasicBlockRef head = loop->cfg->blocks[loop->header].ref;
    OWNED value_list work = {0};
    OWNED struct map carried = {0}, changing = {0};
    FOR_EACH_PHI(phi, head)
        FOR_EACH_USE(use, phi)
            ARRAY_PUSH(&work, LLVMGetUser(use));
    spread(loop, &work, &carried);
    FOR_EACH_PHI(phi, head)
        if (map_get(&carried, phi))
            ARRAY_PUSH(&work, phi);
    spread(loop, &work, &changing);
    MAP_FOR_EACH(entry, &changing) {
        LLVMValueRef inst = (LLVMValueRef)entry->key;
        struct access access;
        const struct object *object =
            access_read(inst, &access) ? access_object(loop->unit, &access) : NULL;
        if (LLVMIsATerminatorInst(inst) ||
            (op_is_access(op_of(inst)) && !(object && object->is_shadow)))
            return true;
    }
    return false;
}

static void list_accesses(struct iteration *loop)
{
    FOR_EACH_INST_IN_LOOP(inst, loop->cfg, loop->header) {
        struct access access;
        loop->has_fence |= LLVMIsAFenceInst(inst) || op_of(inst) == OP_BARRIER;
        if (!access_read(inst, &access))
            continue;
        const struct object *object = access_object(loop->unit, &access);
        if (object && object->is_shadow)
            continue;
        if (access.op != OP_STORE)
            ARRAY_PUSH(&loop->reads, inst);
        if (!access_only_reads(&access))
            ARRAY_PUSH(&loop->writes, inst);
    }
}

static bool is_overwritten(const struct iteration *loop, LLVMValueRef inst)
{
    struct access read, write;
    access_read(inst, &read);
    ARRAY_FOR_EACH(other, &loop->writes)
        if (access_read(*other, &write) && dependence_may_share_object(loop->unit, &read, &write))
            return true;
    return false;
}

/* Whether a second run of it, with the same operands, changes nothing more. */
static bool is_idempotent(const struct access *write)
{
    unsigned atomic = write->atomic;
    return write->op != OP_ATOMIC || atomic == ATOMIC_COMPARE_EXCHANGE ||
           atomic == LLVMAtomicRMWBinOpXchg || atomic == LLVMAtomicRMWBinOpAnd ||
           atomic == LLVMAtomicRMWBinOpOr || LLVMIsNull(write->value) ||
           (atomic >= LLVMAtomicRMWBinOpMax && atomic <= LLVMAtomicRMWBinOpUMin);
}

/* Whether all that the loop writes is one atomic at one place, as when it tries for a lock. */
static bool only_tries(const struct iteration *loop)
{
    struct access write;
    return loop->writes.count == 1 && access_read(loop->writes.items[0], &write) &&
           write.op == OP_ATOMIC && cfg_block_of(loop->cfg, write.offset) < loop->header;
}

static bool is_way_out(const struct iteration *loop, int block)
{
    ARRAY_FOR_EACH(succ, &loop->cfg->blocks[block].succs)
        if (!cfg_is_in_loop(loop->cfg, loop->header, *succ))
            return true;
    return false;
}

/* Whether what the loop has written has a say in what it writes next, as in a flood fill. */
static bool is_driven_by_memory(const struct iteration *loop)
{
    OWNED value_list work = {0};
    OWNED struct map changing = {0};
    ARRAY_FOR_EACH(read, &loop->reads)
        if (is_overwritten(loop, *read))
            FOR_EACH_USE(use, *read)
                ARRAY_PUSH(&work, LLVMGetUser(use));
    spread(loop, &work, &changing);
    ARRAY_FOR_EACH(inst, &loop->writes) {
        struct access write;
        if (access_read(*inst, &write) && (!is_idempotent(&write) || map_get(&changing, *inst)))
            return true;
    }
    for (int i = loop->header; i <= loop->cfg->blocks[loop->header].loop_end; i++)
        if (map_get(&changing, cfg_terminator(loop->cfg, i)) && !is_way_out(loop, i) &&
            !only_tries(loop))
            return true;
    return false;
}

/* Other atomics that write are ways of reading, as atomic_max(p, 0) is, or reset a counter. */
static bool takes_lock(const struct access *access)
{
    if (access->op != OP_ATOMIC || LLVMIsNull(access->value))
        return false;
    return access->atomic == ATOMIC_COMPARE_EXCHANGE
               ? LLVMIsNull(access->expected)
               : access->atomic == LLVMAtomicRMWBinOpXchg || access->atomic == LLVMAtomicRMWBinOpOr;
}

static enum wait_cause cause_of(const struct iteration *loop, LLVMValueRef inst)
{
    struct access read;
    access_read(inst, &read);
    if ((read.op == OP_LOAD && !loop->has_fence) || !LLVMGetFirstUse(inst) ||
        access_space(loop->unit, &read) == SPACE_PRIVATE)
        return WAIT_NOTHING;
    if (takes_lock(&read))
        return WAIT_LOCK;
    return access_space(loop->unit, &read) == SPACE_LOCAL ? WAIT_OWN_GROUP : WAIT_ANY_GROUP;
}

enum wait_cause idle_find_cause(const struct unit *unit, const struct cfg *cfg, int header)
{
    struct iteration loop = {.unit = unit, .cfg = cfg, .header = header};
    struct loop_limit limit;
    if (loop_find_limit(cfg, header, &limit) || is_driven_by_values(&loop))
        return WAIT_NONE;
    list_accesses(&loop);
    enum wait_cause cause = is_driven_by_memory(&loop) ? WAIT_NONE : WAIT_NOTHING;
    for (size_t i = 0; cause && i < loop.reads.count; i++)
        cause = MAX(cause, cause_of(&loop, loop.reads.items[i]));
    ARRAY_FREE(&loop.reads);
    ARRAY_FREE(&loop.writes);
    return cause;
}
