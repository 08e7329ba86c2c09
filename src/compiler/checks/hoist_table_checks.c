/* Checks once, before a loop, the tables that it looks things up in. An index such as `x & 255` can
 * reach only so far, so if the buffer is that long, no look-up can fail. The loop gets a copy
 * without those checks, which runs instead when all of its tables are long enough. Needs: proved
 * regions. */
#include "compiler/analysis/range.h"
#include "compiler/checks/passes.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/address.h"
#include "compiler/ir/memory.h"
#include "compiler/vectorise/access/table.h"

enum {
    MAX_TABLE_BYTES = 1 << 20,    /* a looser bound on an index says little about its buffer */
    MAX_LOOP_INSTRUCTIONS = 4000, /* a second copy of more would take too long to compile */
    INSTRUCTIONS_PER_CHECK = 24,  /* with more than this for each, the checks cost too little */
};

/* An access at `base`, which the loop does not change, plus an offset within `reach`. */
struct look_up {
    LLVMValueRef inst, base;
    struct range reach;
};

typedef ARRAY(struct look_up) look_up_list;

static bool is_fixed(const struct shapes *shapes, int header, LLVMValueRef value)
{
    return cfg_block_of(&shapes->cfg, value) < header &&
           (shapes->unit->width == 1 || shape_is_uniform(shapes, value));
}

/* Shuffles have one test for the whole table already. */
static bool has_own_check(const struct shapes *shapes, int header, const struct access *access)
{
    const struct unit *unit = shapes->unit;
    return access->op != OP_ATOMIC && !(access->flags & ACCESS_UNCHECKED) &&
           !object_is_static(access_object(unit, access)) && !access_may_be_private(unit, access) &&
           is_fixed(shapes, header, access->handle) &&
           (unit->width == 1 || (shape_of(shapes, access->offset).kind == SHAPE_VARYING &&
                                 !table_count_entries(shapes, access)));
}

static bool find_look_up(const struct shapes *shapes, int header, LLVMValueRef inst,
                         struct look_up *found)
{
    struct access access;
    if (!access_read(inst, &access) || !has_own_check(shapes, header, &access) ||
        cfg_block_of(&shapes->cfg, access.offset) < header)
        return false;
    if (!(access.flags & ACCESS_ALIGNED) &&
        known_zeros(access.offset) < ir_trailing_zeros(access.alignment))
        return false;
    *found = (struct look_up){.inst = inst, .base = ir_i64(&shapes->unit->ir, 0)};
    LLVMValueRef within = access.offset;
    for (unsigned i = 0; ir_is_sum(access.offset) && i < 2; i++)
        if (is_fixed(shapes, header, LLVMGetOperand(access.offset, i))) {
            found->base = LLVMGetOperand(access.offset, i);
            within = LLVMGetOperand(access.offset, !i);
        }
    found->reach = range_of(shapes->unit, within);
    return range_spread(found->reach) <= MAX_TABLE_BYTES;
}

static LLVMValueRef test_table(struct unit *unit, const struct look_up *look_up)
{
    struct ir *ir = &unit->ir;
    struct access access;
    access_read(look_up->inst, &access);
    uint64_t span_bytes = range_spread(look_up->reach) + ir_store_bytes(ir, access.type);
    LLVMValueRef start = ir_binary_int(ir, LLVMAdd, look_up->base, look_up->reach.low);
    return ir_compare(ir, LLVMIntULT, start, memory_limit(unit, &access, span_bytes));
}

static void copy_without_checks(struct unit *unit, const struct cfg *cfg, int header,
                                const look_up_list *look_ups)
{
    struct ir *ir = &unit->ir;
    LLVMBasicBlockRef preheader = cfg_preheader(cfg, header);
    ir_split_before(ir, LLVMGetBasicBlockTerminator(preheader));
    LLVMValueRef holds = NULL;
    ARRAY_FOR_EACH(look_up, look_ups)
        holds = ir_both(ir, holds, test_table(unit, look_up));
    LLVMBasicBlockRef way_in = ir_new_block(ir, "tables");
    ir_branch_usually(ir, holds, way_in, preheader);
    OWNED struct map copies = {0};
    loop_copy(ir, cfg, header, way_in, &copies);
    ARRAY_FOR_EACH(look_up, look_ups)
        access_add_flags(unit, map_get(&copies, look_up->inst), ACCESS_UNCHECKED | ACCESS_ALIGNED);
}

/* Empty unless a copy of the loop is worth making. */
static look_up_list list_look_ups(const struct shapes *shapes, int header)
{
    look_up_list look_ups = {0};
    size_t size = 0;
    if (!loop_is_innermost(&shapes->cfg, header) || !cfg_loop_has_exit(&shapes->cfg, header))
        return look_ups;
    FOR_EACH_INST_IN_LOOP(inst, &shapes->cfg, header) {
        struct look_up look_up;
        if (++size <= MAX_LOOP_INSTRUCTIONS && find_look_up(shapes, header, inst, &look_up))
            ARRAY_PUSH(&look_ups, look_up);
    }
    if (size > MIN(MAX_LOOP_INSTRUCTIONS, look_ups.count * INSTRUCTIONS_PER_CHECK))
        ARRAY_FREE(&look_ups);
    return look_ups;
}

void pass_hoist_table_checks(struct unit *unit, struct region *region)
{
    if (unit->may_wait || !unit_has(unit, VARIANT_CHECKS))
        return;
    loops_normalise(&unit->ir, region->fn);
    OWNED_SHAPES struct shapes shapes =
        shapes_find(unit, region->fn, unit->width, unit->width > 1 ? unit->lane_dim : ALL_DIMS);
    for (int i = shapes.cfg.count; i-- > 0;) {
        OWNED look_up_list look_ups = list_look_ups(&shapes, i);
        if (look_ups.count && unit_may_copy_loop(unit))
            copy_without_checks(unit, &shapes.cfg, i, &look_ups);
    }
}
