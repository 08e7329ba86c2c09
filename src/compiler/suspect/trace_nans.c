/* Finds where stored NaNs and infinities were made. Nothing is tested where it is computed, so one
 * that is discarded costs nothing. A number is tested only at an outlet: where it is stored, or
 * goes round or out of a loop. If it is not finite, a notice hands the host the values that led
 * to it since the last outlets, and the host walks back through them (cpu/suspect/origins.c).
 *
 * The outlets of a block share one test and one notice, at its end or before a barrier.
 * Needs: an optimised kernel with marks. Leaves: no marks, and loops in normal form. */
#include <math.h>

#include "base/alloc.h"
#include "compiler/edit/loops.h"
#include "compiler/edit/ssa.h"
#include "compiler/native/notice.h"
#include "compiler/suspect/formulas.h"
#include "compiler/suspect/operations.h"
#include "compiler/suspect/passes.h"

struct outlet {
    struct note_outlet note;
    struct piece piece; /* as it leaves */
    struct step *value, *place, *offset;
    LLVMValueRef phi; /* that holds the same slot's value from the iteration before, or NULL */
};

struct notice {
    LLVMValueRef before;
    bool may_report;
    ARRAY(struct outlet) outlets;
    /* While it is built. */
    ARRAY(struct note_step) steps;
    value_list values;
    struct map numbers; /* from 1, by step */
};

struct tracer {
    struct unit *unit;
    struct ir *ir;
    struct steps steps;
    value_list writes;
    ARRAY(struct notice *) notices;
    struct map by_place;  /* the notices, by the instruction that they go before */
    struct map variables; /* by a value that is noted where it may not have been computed */
};

/* ---- Finding the outlets ---- */

static struct notice *add_outlet(struct tracer *pass, LLVMValueRef before, struct outlet outlet)
{
    struct notice *notice = map_get(&pass->by_place, before);
    if (!notice) {
        notice = alloc_zeroed(sizeof *notice);
        notice->before = before;
        map_put(&pass->by_place, before, notice);
        ARRAY_PUSH(&pass->notices, notice);
    }
    ARRAY_PUSH(&notice->outlets, outlet);
    return notice;
}

static LLVMValueRef as_real(struct tracer *pass, struct piece piece)
{
    LLVMContextRef context = pass->ir->context;
    return LLVMBuildBitCast(pass->ir->builder, piece_build(pass->unit, piece),
                            piece.bits == 16   ? LLVMHalfTypeInContext(context)
                            : piece.bits == 32 ? LLVMFloatTypeInContext(context)
                                               : LLVMDoubleTypeInContext(context),
                            "");
}

static bool is_always_finite(struct tracer *pass, const struct step *step)
{
    if (!LLVMIsAConstant(step->piece.value))
        return false;
    LLVMValueRef real = as_real(pass, step->piece);
    LLVMBool is_rounded;
    return !LLVMIsAConstantFP(real) || isfinite(LLVMConstRealGetDouble(real, &is_rounded));
}

/* Local and private memory must also hear of a number that has no origin, since it may replace one
 * that has. */
static void add_store(struct tracer *pass, LLVMValueRef inst, const struct access *access,
                      LLVMValueRef before)
{
    const struct flows *flows = pass->steps.flows;
    unsigned held = flows_in_memory(flows, access), site = 0,
             sizes = held | flows_in_value(flows, access->value),
             total = piece_total_bits(pass->ir, access->value);
    for (unsigned bits = LEAST_REAL_BITS; bits <= MOST_REAL_BITS; bits *= 2)
        for (unsigned at = 0; sizes & bits && total % bits == 0 && at < total; at += bits) {
            struct piece piece = {access->value, at, bits};
            struct step *value = steps_trace(&pass->steps, piece, inst);
            if ((value->kind == STEP_PLAIN && !(held & bits)) || is_always_finite(pass, value))
                continue;
            site = site ? site : unit_add_site(pass->unit, inst, SITE_STORE);
            LLVMValueRef offset = held ? access->offset : ir_i64(pass->ir, 0);
            struct outlet outlet = {.note = {OUTLET_STORE, site, .extra_bytes = at / 8},
                                    .piece = piece,
                                    .value = value,
                                    .place = steps_integer(&pass->steps, access->handle),
                                    .offset = steps_integer(&pass->steps, offset)};
            add_outlet(pass, before, outlet)->may_report |=
                !access_is_to_scratch(pass->unit, access);
        }
}

/* The store that packs a pixel is left out, and its colour stands for it. */
static bool find_store(const struct unit *unit, LLVMValueRef inst, struct access *access)
{
    if (op_of(inst) == OP_PAINT) {
        *access = (struct access){.handle = unit->objects.items[OBJECT_NONE].handle,
                                  .offset = ir_i64(&unit->ir, 0),
                                  .value = LLVMGetOperand(inst, 0)};
        return true;
    }
    if (!access_read(inst, access) || !access_stores_value(access))
        return false;
    const struct arg_info *arg = unit_argument(unit, unit_object(unit, access->handle));
    LLVMTypeRef scalar =
        ir_is_vector(access->type) ? LLVMGetElementType(access->type) : access->type;
    return (!arg || arg->arg_class != ARG_IMAGE) && (ir_real_bits(scalar) || ir_int_bits(scalar));
}

static LLVMValueRef end_of_stretch(LLVMValueRef inst)
{
    while (!LLVMIsATerminatorInst(inst) && op_of(inst) != OP_BARRIER &&
           op_of(inst) != OP_LANE_BARRIER)
        inst = LLVMGetNextInstruction(inst);
    return inst;
}

static void add_stores(struct tracer *pass)
{
    OWNED value_list all = cfg_list_instructions(pass->unit->fn);
    LLVMValueRef end = NULL;
    struct access access;
    ARRAY_FOR_EACH(inst, &all) {
        end = end ? end : end_of_stretch(*inst);
        if (access_read(*inst, &access) && access.value)
            ARRAY_PUSH(&pass->writes, *inst);
        if (find_store(pass->unit, *inst, &access))
            add_store(pass, *inst, &access, end);
        end = end == *inst ? NULL : end;
    }
}

/* An i1: whether a block's branch goes to `target`. */
static LLVMValueRef is_taken(struct ir *ir, LLVMValueRef branch, LLVMBasicBlockRef target)
{
    if (!ir_is_conditional(branch) || LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1))
        return ir_int(ir->i1, 1);
    ir_before(ir, branch);
    return LLVMGetSuccessor(branch, 0) == target
               ? LLVMGetCondition(branch)
               : LLVMBuildNot(ir->builder, LLVMGetCondition(branch), "");
}

static void add_edges(struct tracer *pass, const struct step *carried)
{
    const struct cfg *cfg = pass->steps.cfg;
    LLVMValueRef phi = carried->piece.value;
    int block = cfg_block_of(cfg, phi);
    ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds) {
        struct piece piece = carried->piece;
        piece.value = ir_incoming(phi, cfg->blocks[*pred].ref);
        LLVMValueRef branch = cfg_terminator(cfg, *pred);
        struct step *value = steps_trace(&pass->steps, piece, branch);
        if (value == carried || is_always_finite(pass, value))
            continue;
        struct step *place =
            steps_integer(&pass->steps, is_taken(pass->ir, branch, cfg->blocks[block].ref));
        add_outlet(pass, branch,
                   (struct outlet){{OUTLET_SLOT, .detail = carried->detail},
                                   piece,
                                   value,
                                   place,
                                   place,
                                   *pred >= block ? phi : NULL});
    }
}

static void add_slot(struct tracer *pass, const struct step *carried)
{
    if (!carried->uncut) {
        add_edges(pass, carried);
        return;
    }
    struct step *always = steps_integer(&pass->steps, ir_int(pass->ir->i1, 1));
    add_outlet(pass, map_get(&pass->steps.barriers, carried->piece.value),
               (struct outlet){{OUTLET_SLOT, .detail = carried->detail},
                               carried->piece,
                               carried->uncut,
                               always,
                               always,
                               NULL});
}

/* ---- Building a notice ---- */

/* A sum is finite only if all its terms are. Whole vectors are added as such. */
static LLVMValueRef build_may_be_due(struct tracer *pass, const struct notice *notice)
{
    struct ir *ir = pass->ir;
    OWNED struct map seen = {0};
    OWNED value_list sums = {0};
    ARRAY_FOR_EACH(outlet, &notice->outlets) {
        LLVMValueRef term = outlet->piece.value;
        bool is_whole = ir_real_bits(LLVMTypeOf(term)) == outlet->piece.bits;
        if (!map_add(&seen, is_whole ? (void *)term : outlet->value))
            continue;
        term = is_whole ? term : as_real(pass, outlet->piece);
        size_t i = 0;
        while (i < sums.count && LLVMTypeOf(sums.items[i]) != LLVMTypeOf(term))
            i++;
        if (i < sums.count)
            sums.items[i] = ir_binary(ir, LLVMFAdd, sums.items[i], term);
        else
            ARRAY_PUSH(&sums, term);
    }
    LLVMValueRef any = ir_int(ir->i1, 0);
    ARRAY_FOR_EACH(sum, &sums) {
        /* The fourth component of a vector of three may be poison. */
        LLVMValueRef whole = LLVMBuildFreeze(ir->builder, *sum, ""),
                     total = ir_component(ir, whole, 0);
        for (unsigned c = 1; c < ir_component_count(LLVMTypeOf(whole)); c++)
            total = ir_binary(ir, LLVMFAdd, total, ir_component(ir, whole, c));
        if (sums.count == 1)
            return total;
        any = ir_binary(ir, LLVMOr, notice_is_alarming(ir, total), any);
    }
    return any;
}

/* A number that goes round a loop unchanged is no news. */
static LLVMValueRef build_is_news(struct tracer *pass, const struct outlet *outlet)
{
    struct ir *ir = pass->ir;
    LLVMValueRef real = LLVMBuildFreeze(ir->builder, as_real(pass, outlet->piece), ""),
                 is_news = notice_is_alarming(ir, real);
    if (outlet->note.kind == OUTLET_SLOT)
        is_news = ir_both(ir, is_news, outlet->place->piece.value);
    if (!outlet->phi)
        return is_news;
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, outlet->piece.bits);
    LLVMValueRef old = piece_build(
        pass->unit, (struct piece){outlet->phi, outlet->piece.offset, outlet->piece.bits});
    old = LLVMBuildFreeze(ir->builder, LLVMBuildBitCast(ir->builder, old, type, ""), "");
    return ir_both(ir, is_news,
                   ir_compare(ir, LLVMIntNE, old, LLVMBuildBitCast(ir->builder, real, type, "")));
}

/* A value from one way of a branch reaches a later notice through a variable. The host looks at it
 * only if that way was taken, so it need not last from one iteration to the next. */
static LLVMValueRef variable_for(struct tracer *pass, LLVMValueRef inst)
{
    struct ir *ir = pass->ir;
    const struct cfg *cfg = pass->steps.cfg;
    LLVMValueRef variable = map_get(&pass->variables, inst);
    if (variable)
        return variable;
    int loop = cfg->blocks[cfg_block_of(cfg, inst)].loop;
    ir_before(ir, ir_point_after(inst));
    variable = ir_variable(ir, LLVMTypeOf(inst));
    ir_set(ir, variable, inst);
    if (loop != NO_BLOCK) {
        ir_before(ir, ir_after_phis(cfg->blocks[loop].ref));
        ir_set(ir, variable, LLVMGetUndef(LLVMTypeOf(inst)));
    }
    map_put(&pass->variables, inst, variable);
    return variable;
}

static LLVMValueRef build_noted(struct tracer *pass, const struct notice *notice,
                                struct piece piece)
{
    const struct cfg *cfg = pass->steps.cfg;
    int block = cfg_block_of(cfg, piece.value);
    if (block != NO_BLOCK && !cfg_dominates(cfg, block, cfg_block_of(cfg, notice->before))) {
        LLVMValueRef variable = variable_for(pass, piece.value);
        ir_before(pass->ir, notice->before);
        piece.value = ir_get(pass->ir, variable);
    }
    return piece_build(pass->unit, piece);
}

/* Adds a step to the notice, after those that it comes from, and returns its number there. */
static uint32_t add_step(struct tracer *pass, struct notice *notice, struct step *step)
{
    if (map_get(&notice->numbers, step))
        return (uint32_t)(uintptr_t)map_get(&notice->numbers, step) - 1;
    enum formula formula = formula_choose(&pass->steps, &pass->writes, step, notice->before);
    OWNED ARRAY(uint32_t) inputs = { 0 };
    for (size_t i = 0; i < step->inputs.count && (step->kind != STEP_PLAIN || formula); i++)
        ARRAY_PUSH(&inputs, add_step(pass, notice, step->inputs.items[i]));
    ARRAY_PUSH(&notice->values, formula == FORMULA_NOTED ? build_noted(pass, notice, step->piece)
                                                         : LLVMGetUndef(pass->ir->i32));
    ARRAY_PUSH(&notice->steps,
               (struct note_step){
                   step->kind, formula, piece_built_bytes(step->piece), step->detail,
                   step->component, (uint32_t)inputs.count,
                   notes_add(pass->unit, inputs.items, inputs.count * sizeof *inputs.items)});
    map_put(&notice->numbers, step, (void *)(uintptr_t)notice->steps.count);
    return (uint32_t)notice->steps.count - 1;
}

/* Returns the offset of its struct note_trace. */
static uint32_t describe(struct tracer *pass, struct notice *notice)
{
    struct unit *unit = pass->unit;
    ARRAY_FOR_EACH(outlet, &notice->outlets) {
        outlet->note.value = add_step(pass, notice, outlet->value);
        outlet->note.place = add_step(pass, notice, outlet->place);
        outlet->note.offset = add_step(pass, notice, outlet->offset);
    }
    struct note_trace trace = {.step_count = (uint32_t)notice->steps.count,
                               .outlet_count = (uint32_t)notice->outlets.count,
                               .outlets = (uint32_t)unit->notes.length,
                               .may_report = notice->may_report};
    ARRAY_FOR_EACH(outlet, &notice->outlets)
        notes_add(unit, &outlet->note, sizeof outlet->note);
    ARRAY_FOR_EACH(step, &notice->steps)
        trace.has_shuffles |= step->kind == STEP_SHUFFLED;
    trace.steps = notes_add(unit, notice->steps.items, trace.step_count * sizeof(struct note_step));
    return notes_add(unit, &trace, sizeof trace);
}

static void build_notice(struct tracer *pass, struct notice *notice)
{
    struct ir *ir = pass->ir;
    ir_before(ir, notice->before);
    LLVMValueRef may_be_due = build_may_be_due(pass, notice), is_due = ir_int(ir->i1, 0);
    ARRAY_FOR_EACH(outlet, &notice->outlets)
        is_due = ir_binary(ir, LLVMOr, build_is_news(pass, outlet), is_due);
    unsigned site = unit_add_site(pass->unit, notice->before, SITE_TRACE),
             mute = MUTE_WITHOUT_ORIGINS;
    pass->unit->sites.items[site].detail = describe(pass, notice);
    ARRAY_FOR_EACH(step, &notice->steps)
        mute = step->kind == STEP_MADE ? site : mute;
    notice_build(pass->unit, site, mute, may_be_due, is_due, &notice->values);
}

static void destroy_notice(struct notice *notice)
{
    ARRAY_FREE(&notice->outlets);
    ARRAY_FREE(&notice->steps);
    ARRAY_FREE(&notice->values);
    map_free(&notice->numbers);
    free(notice);
}

void pass_trace_nans(struct unit *unit)
{
    loops_normalise(&unit->ir, unit->fn);
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    OWNED_FLOWS struct flows flows = flows_find(unit);
    struct tracer pass = {.unit = unit, .ir = &unit->ir, .steps = steps_open(unit, &cfg, &flows)};
    add_stores(&pass);
    for (size_t slot = 0; slot < pass.steps.carried.count; slot++)
        add_slot(&pass, pass.steps.carried.items[slot]);
    ARRAY_FOR_EACH(notice, &pass.notices) {
        build_notice(&pass, *notice);
        destroy_notice(*notice);
    }
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_MADE)
            ir_replace(inst, LLVMGetOperand(inst, MADE_RESULT));
        else if (op_of(inst) == OP_PAINT)
            LLVMInstructionEraseFromParent(inst);
    if (pass.variables.count)
        ssa_promote(&unit->ir, unit->fn);
    ir_run(&unit->ir, unit->fn, unit->is_unoptimised ? "dce" : "early-cse,dce");
    loops_normalise(&unit->ir, unit->fn);
    steps_free(&pass.steps);
    ARRAY_FREE(&pass.writes);
    ARRAY_FREE(&pass.notices);
    map_free(&pass.by_place);
    map_free(&pass.variables);
}
