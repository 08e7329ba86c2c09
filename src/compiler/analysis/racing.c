#include "compiler/analysis/racing.h"

#include "compiler/analysis/cfg.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/ops.h"

/* A stretch is code that hangs together without crossing a barrier. Each block and each barrier
 * begins one, and the graph's edges then join them. */
struct placed {
    LLVMValueRef inst;
    int stretch;
};

struct search {
    int_list leaders; /* by stretch: one that it has been joined to, or itself */
    ARRAY(struct placed) loads, atomics;
};

static int leader_of(struct search *search, int stretch)
{
    int *leaders = search->leaders.items;
    while (leaders[stretch] != stretch) {
        leaders[stretch] = leaders[leaders[stretch]];
        stretch = leaders[stretch];
    }
    return stretch;
}

static void place_block(struct search *search, const struct cfg *cfg, int block)
{
    int stretch = block;
    FOR_EACH_INST_IN(inst, cfg->blocks[block].ref) {
        enum op op = op_of(inst);
        if (op == OP_BARRIER) {
            stretch = (int)search->leaders.count;
            ARRAY_PUSH(&search->leaders, stretch);
        } else if (op == OP_LOAD) {
            ARRAY_PUSH(&search->loads, (struct placed){inst, stretch});
        } else if (op == OP_ATOMIC) {
            ARRAY_PUSH(&search->atomics, (struct placed){inst, stretch});
        }
    }
    ARRAY_FOR_EACH(succ, &cfg->blocks[block].succs)
        search->leaders.items[leader_of(search, *succ)] = leader_of(search, stretch);
}

static bool meets_atomic(struct search *search, const struct unit *unit, const struct placed *load)
{
    struct access read, write;
    access_read(load->inst, &read);
    int leader = leader_of(search, load->stretch);
    ARRAY_FOR_EACH(atomic, &search->atomics)
        if (leader_of(search, atomic->stretch) == leader && access_read(atomic->inst, &write) &&
            dependence_may_share_object(unit, &read, &write))
            return true;
    return false;
}

value_list racing_find_loads(const struct unit *unit)
{
    struct search search = {0};
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    for (int i = 0; i < cfg.count; i++)
        ARRAY_PUSH(&search.leaders, i);
    for (int i = 0; i < cfg.count; i++)
        place_block(&search, &cfg, i);
    value_list racy = {0};
    ARRAY_FOR_EACH(load, &search.loads)
        if (meets_atomic(&search, unit, load))
            ARRAY_PUSH(&racy, load->inst);
    ARRAY_FREE(&search.leaders);
    ARRAY_FREE(&search.loads);
    ARRAY_FREE(&search.atomics);
    return racy;
}
