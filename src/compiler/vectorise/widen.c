/* Vectorises each region across work-items. This file lays out the control flow that flow.h
 * describes. Masks of pending blocks, and phis, are variables at first, which then get SSA form.
 * Needs: regions. Leaves: regions that run a vector of work-items, from the position of lane 0 on.
 */
#include "compiler/vectorise/widen.h"
#include "compiler/vectorise/passes.h"
#include "compiler/vectorise/width.h"

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/loops.h"
#include "compiler/edit/ssa.h"

enum { MANY_RESULTS = 3 };

struct wide_block {
    LLVMBasicBlockRef guard, body; /* the guard is for when it may have no lanes */
    LLVMValueRef waiting;          /* a variable: the lanes that have yet to run it */
    LLVMValueRef mask;
};

struct layout {
    struct widener *w;
    const struct cfg *cfg;
    const struct flow_block *flow;
    struct wide_block *blocks;
    struct map phi_variables; /* by phi */
    LLVMBasicBlockRef end;
};

static LLVMBasicBlockRef guard_of(const struct layout *layout, int block)
{
    return block == NO_BLOCK ? layout->end : layout->blocks[block].guard;
}

/* A phi has a variable for its value in lane 0, for the whole of it, or for each part. */
enum form { FORM_FIRST, FORM_WHOLE, FORM_PARTS };

struct phi_variables {
    enum form form;
    unsigned count;
    LLVMValueRef items[];
};

static void declare_phi(struct layout *layout, LLVMValueRef phi)
{
    struct widener *w = layout->w;
    LLVMTypeRef type = LLVMTypeOf(phi);
    enum form form = shape_is_linear(shape_of(&w->shapes, phi)) ? FORM_FIRST
                     : wide_is_whole(w, type)                   ? FORM_WHOLE
                                                                : FORM_PARTS;
    unsigned count = form == FORM_PARTS ? ir_component_count(type) : 1;
    struct phi_variables *variables =
        alloc_zeroed(sizeof *variables + count * sizeof(LLVMValueRef));
    variables->form = form;
    variables->count = count;
    for (unsigned c = 0; c < count; c++)
        variables->items[c] = ir_variable(
            w->ir, form == FORM_FIRST   ? type
                   : form == FORM_WHOLE ? wide_whole_type(w, type)
                                        : wide_part_type(w, ir_component_type(type, c)));
    map_put(&layout->phi_variables, phi, variables);
}

static void get_phi(struct layout *layout, LLVMValueRef phi)
{
    const struct phi_variables *variables = map_get(&layout->phi_variables, phi);
    struct wide *wide = wide_define(layout->w, phi);
    LLVMValueRef *own = variables->form == FORM_FIRST   ? &wide->first
                        : variables->form == FORM_WHOLE ? &wide->whole
                                                        : wide->parts;
    for (unsigned c = 0; c < variables->count; c++)
        own[c] = ir_get(layout->w->ir, variables->items[c]);
}

/* In the lanes of `mask`, or in all if that is NULL. */
static void set_phi(struct layout *layout, LLVMValueRef phi, LLVMValueRef value, LLVMValueRef mask)
{
    struct widener *w = layout->w;
    const struct phi_variables *variables = map_get(&layout->phi_variables, phi);
    if (variables->form == FORM_FIRST) {
        ir_set(w->ir, variables->items[0], wide_first(w, value));
        return;
    }
    bool is_whole = variables->form == FORM_WHOLE;
    if (is_whole && mask)
        mask = wide_repeat(w, mask, ir_component_count(LLVMTypeOf(phi)));
    for (unsigned c = 0; c < variables->count; c++) {
        LLVMValueRef own = is_whole ? wide_whole(w, value) : wide_part(w, value, c);
        ir_set(w->ir, variables->items[c],
               mask ? mask_blend(w, mask, own, ir_get(w->ir, variables->items[c])) : own);
    }
}

static void declare_blocks(struct layout *layout, LLVMValueRef fn)
{
    struct widener *w = layout->w;
    struct ir *ir = w->ir;
    for (int i = 0; i < layout->cfg->count; i++) {
        struct wide_block *own = &layout->blocks[i];
        bool has_own_mask = i > 0 && layout->flow[i].mask_source == i;
        if (has_own_mask) {
            own->waiting = ir_variable(ir, w->mask_type);
            own->guard = LLVMAppendBasicBlockInContext(ir->context, fn, "guard");
        }
        own->body = LLVMAppendBasicBlockInContext(
            ir->context, fn, LLVMGetBasicBlockName(layout->cfg->blocks[i].ref));
        own->guard = has_own_mask ? own->guard : own->body;
        FOR_EACH_PHI(phi, layout->cfg->blocks[i].ref)
            declare_phi(layout, phi);
    }
    layout->end = LLVMAppendBasicBlockInContext(ir->context, fn, "end");
}

static void clear_variables(struct layout *layout, int block)
{
    struct widener *w = layout->w;
    if (layout->blocks[block].waiting)
        ir_set(w->ir, layout->blocks[block].waiting, LLVMConstNull(w->mask_type));
    FOR_EACH_PHI(phi, layout->cfg->blocks[block].ref) {
        const struct phi_variables *variables = map_get(&layout->phi_variables, phi);
        for (unsigned c = 0; c < variables->count; c++)
            ir_set(w->ir, variables->items[c],
                   LLVMGetUndef(LLVMGetAllocatedType(variables->items[c])));
    }
}

/* The block to try after `running`, which has sent lanes to `one` and `other` (or NO_BLOCK). Other
 * blocks that may have lanes by then have none on this way. Saying so here, and not at the start,
 * keeps each variable's life short. */
static int go_on(struct layout *layout, int running, int one, int other)
{
    const struct flow_block *flow = layout->flow;
    int next = flow_next(flow, running, one, other);
    if (next != NO_BLOCK)
        ARRAY_FOR_EACH(block, &flow[next].pending)
            if (*block != one && *block != other && !flow_is_pending(flow, running, *block))
                clear_variables(layout, *block);
    return next;
}

static void build_guard(struct layout *layout, int block)
{
    struct widener *w = layout->w;
    struct ir *ir = w->ir;
    const struct wide_block *own = &layout->blocks[block];
    ir_at_end(ir, own->guard);
    LLVMBasicBlockRef skip = ir_new_block(ir, "skip");
    LLVMBuildCondBr(ir->builder, mask_any(w, ir_get(ir, own->waiting)), own->body, skip);
    ir_at_end(ir, skip);
    LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, block, NO_BLOCK, NO_BLOCK)));
}

static void enter_body(struct layout *layout, int block)
{
    struct widener *w = layout->w;
    struct wide_block *own = &layout->blocks[block];
    ir_at_end(w->ir, own->body);
    own->mask = own->waiting ? ir_get(w->ir, own->waiting)
                             : layout->blocks[layout->flow[block].mask_source].mask;
    w->mask = own->mask;
    FOR_EACH_PHI(phi, layout->cfg->blocks[block].ref)
        get_phi(layout, phi);
}

/* Sends the lanes of `mask` along an edge: they join those that wait for `to`, with their phi
 * values. */
static void send_lanes(struct layout *layout, int from, int to, LLVMValueRef mask)
{
    struct widener *w = layout->w;
    struct ir *ir = w->ir;
    bool has_others = flow_is_pending(layout->flow, from, to);
    FOR_EACH_PHI(phi, layout->cfg->blocks[to].ref)
        set_phi(layout, phi, ir_incoming(phi, layout->cfg->blocks[from].ref),
                has_others ? mask : NULL);
    LLVMValueRef waiting = layout->blocks[to].waiting;
    mask = mask ? mask : ir_int(w->mask_type, -1);
    if (waiting)
        ir_set(ir, waiting, has_others ? ir_binary(ir, LLVMOr, ir_get(ir, waiting), mask) : mask);
}

static void take_edge_together(struct layout *layout, int from, int to)
{
    send_lanes(layout, from, to, layout->w->mask);
    int next = go_on(layout, from, to, NO_BLOCK);
    LLVMBuildBr(layout->w->ir->builder,
                next == to ? layout->blocks[to].body : guard_of(layout, next));
}

static void close_loop(struct layout *layout, int latch, LLVMValueRef staying, int header, int exit)
{
    struct ir *ir = layout->w->ir;
    LLVMBasicBlockRef leave = ir_new_block(ir, "");
    go_on(layout, latch, header, exit);
    LLVMBuildCondBr(ir->builder, mask_any(layout->w, staying), layout->blocks[header].body, leave);
    ir_at_end(ir, leave);
    LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, latch, exit, NO_BLOCK)));
}

/* Adds a short cut for an iteration on which no lane leaves, which then need not blend the loop's
 * results. The short cut is a branch that may be mispredicted. A search through memory tends to be
 * short, so it gets one only if it has many results to blend. */
static void stay_together(struct layout *layout, int latch, int header, int exit,
                          LLVMValueRef leaving)
{
    struct widener *w = layout->w;
    unsigned results = 0;
    FOR_EACH_PHI(phi, layout->cfg->blocks[exit].ref)
        results += ir_component_count(LLVMTypeOf(phi));
    bool has_access = false;
    FOR_EACH_INST_IN(inst, layout->cfg->blocks[header].ref)
        has_access |= op_is_access(op_of(inst));
    if (results < (has_access ? MANY_RESULTS : 1))
        return;
    LLVMBasicBlockRef parting = ir_new_block(w->ir, ""), together = ir_new_block(w->ir, "");
    LLVMBuildCondBr(w->ir->builder, mask_any(w, leaving), parting, together);
    ir_at_end(w->ir, together);
    take_edge_together(layout, latch, header);
    ir_at_end(w->ir, parting);
}

static void split_lanes(struct layout *layout, int block, LLVMValueRef condition)
{
    struct widener *w = layout->w;
    struct ir *ir = w->ir;
    const int *succs = layout->cfg->blocks[block].succs.items;
    LLVMValueRef chosen = wide_part(w, condition, 0);
    LLVMValueRef masks[] = {ir_both(ir, w->mask, chosen),
                            ir_both(ir, w->mask, LLVMBuildNot(ir->builder, chosen, ""))};
    unsigned low = succs[1] < succs[0];
    if (succs[low] <= block && flow_is_pending(layout->flow, block, succs[!low]))
        stay_together(layout, block, succs[low], succs[!low], masks[!low]);
    for (unsigned i = 0; i < 2; i++)
        send_lanes(layout, block, succs[i], masks[i]);
    if (succs[low] > block)
        LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, block, succs[0], succs[1])));
    else
        close_loop(layout, block, masks[low], succs[low], succs[!low]);
}

static void build_terminator(struct layout *layout, int block, LLVMValueRef terminator)
{
    struct ir *ir = layout->w->ir;
    const struct cfg_block *self = &layout->cfg->blocks[block];
    if (!self->succs.count) {
        LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, block, NO_BLOCK, NO_BLOCK)));
    } else if (layout->flow[block].is_divergent) {
        split_lanes(layout, block, LLVMGetCondition(terminator));
    } else if (self->succs.count == 1 || self->succs.items[0] == self->succs.items[1]) {
        take_edge_together(layout, block, self->succs.items[0]);
    } else {
        LLVMBasicBlockRef no = ir_new_block(ir, ""), yes = ir_new_block(ir, "");
        LLVMBuildCondBr(ir->builder, wide_first(layout->w, LLVMGetCondition(terminator)), yes, no);
        for (unsigned i = 0; i < 2; i++) {
            ir_at_end(ir, i ? no : yes);
            take_edge_together(layout, block, self->succs.items[i]);
        }
    }
}

static void widen_instruction(struct widener *w, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (shape_is_linear(shape_of(&w->shapes, inst)))
        widen_linear(w, inst);
    else if (op == OP_MISUSE)
        widen_misuse(w, inst);
    else if (op == OP_ATOMIC)
        widen_atomic(w, inst);
    else if (op == OP_NOTICE)
        widen_notice(w, inst);
    else if (is_about_chosen_object(w, inst))
        widen_chosen(w, inst);
    else if (op_is_access(op))
        widen_access(w, inst);
    else if (!widen_shadow(w, inst) && !widen_call(w, inst))
        widen_varying(w, inst, wide_define(w, inst));
    if (wide_is_whole(w, LLVMTypeOf(inst)) && op_is_access(op) &&
        !shape_is_uniform(&w->shapes, inst))
        wide_define(w, inst)->whole = wide_whole(w, inst);
}

/* The loop's blocks, but for the way into its header, get no vector code. */
static void build_serial_loop(struct layout *layout, int header, int exit)
{
    struct widener *w = layout->w;
    struct ir *ir = w->ir;
    widen_serial_loop(w, header, exit);
    FOR_EACH_PHI(phi, layout->cfg->blocks[exit].ref)
        set_phi(layout, phi, phi, NULL);
    if (layout->blocks[exit].waiting)
        ir_set(ir, layout->blocks[exit].waiting, w->mask);
    int end = layout->cfg->blocks[header].loop_end;
    LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, exit - 1 > end ? exit - 1 : header,
                                                    exit, NO_BLOCK)));
    for (int i = header + 1; i < exit; i++) {
        if (layout->blocks[i].waiting)
            LLVMDeleteBasicBlock(layout->blocks[i].body);
        if (i <= end) {
            LLVMDeleteBasicBlock(layout->blocks[i].guard);
            continue;
        }
        /* A vector that skips the loop still tries its ways out. */
        ir_at_end(ir, layout->blocks[i].guard);
        LLVMBuildBr(ir->builder, guard_of(layout, go_on(layout, i, NO_BLOCK, NO_BLOCK)));
    }
}

/* Returns the last block that it has dealt with. */
static int build_block(struct layout *layout, int block)
{
    if (layout->blocks[block].waiting)
        build_guard(layout, block);
    enter_body(layout, block);
    int exit = serial_loop_exit(layout->w, block);
    if (exit != NO_BLOCK) {
        build_serial_loop(layout, block, exit);
        return exit - 1;
    }
    FOR_EACH_INST_IN(inst, layout->cfg->blocks[block].ref) {
        if (LLVMInstructionGetDebugLoc(inst))
            LLVMSetCurrentDebugLocation2(layout->w->ir->builder, LLVMInstructionGetDebugLoc(inst));
        if (LLVMIsATerminatorInst(inst))
            build_terminator(layout, block, inst);
        else if (!LLVMIsAPHINode(inst))
            widen_instruction(layout->w, inst);
    }
    return block;
}

/* The last vector of a row may be short. */
static LLVMValueRef entry_mask(struct widener *w)
{
    struct ir *ir = w->ir;
    uint64_t extent = unit_extent(w->unit, w->unit->lane_dim);
    if ((extent && extent % w->width == 0) ||
        (unit_has(w->unit, VARIANT_WHOLE_ROWS) && w->unit->lane_dim == 0))
        return NULL;
    LLVMValueRef left = op_build_query(w->unit, QUERY_ITEMS_LEFT, 0, ir->i32);
    return mask_of(w, ir_compare(ir, LLVMIntSLT, wide_steps(w, ir->i32, 1), wide_splat(w, left)));
}

void pass_widen(struct unit *unit, struct region *region)
{
    struct ir *ir = &unit->ir;
    loops_normalise(ir, region->fn);
    region->width = unit->width;
    struct widener w = {.unit = unit,
                        .ir = ir,
                        .width = region->width,
                        .has_mask_registers = unit->target->has_mask_registers};
    w.shapes = shapes_find(unit, region->fn, w.width, unit->lane_dim);
    unsigned mask_bits = w.has_mask_registers ? 1 : width_choose_mask(&w.shapes);
    w.mask_type = LLVMVectorType(LLVMIntTypeInContext(ir->context, mask_bits), w.width);
    struct layout layout = {.w = &w,
                            .cfg = &w.shapes.cfg,
                            .flow = w.shapes.flow,
                            .blocks =
                                alloc_array((size_t)w.shapes.cfg.count, sizeof *layout.blocks)};

    LLVMValueRef fn = clone_new_function(ir, "vector");
    ir_at_end_without_line(ir, LLVMAppendBasicBlockInContext(ir->context, fn, "start"));
    declare_blocks(&layout, fn);
    layout.blocks[0].mask = region->is_routine ? NULL : entry_mask(&w);
    LLVMBuildBr(ir->builder, layout.blocks[0].body);
    for (int i = 0; i < layout.cfg->count; i++)
        i = build_block(&layout, i);
    ir_at_end(ir, layout.end);
    LLVMBuildRetVoid(ir->builder);

    free(layout.blocks);
    map_free_with_values(&layout.phi_variables);
    map_free_with_values(&w.values);
    ARRAY_FREE(&w.buffers);
    shapes_free(&w.shapes);
    LLVMDeleteFunction(region->fn);
    region->fn = fn;
    ir_run(ir, fn, "unreachableblockelim");
    ssa_promote(ir, fn);
    ir_run(ir, fn, "adce");
}
