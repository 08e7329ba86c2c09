#include "compiler/pipeline.h"

#include <llvm-c/Analysis.h>

#include "compiler/checks/passes.h"
#include "compiler/debug/passes.h"
#include "compiler/edit/define_undef.h"
#include "compiler/ir/ops.h"
#include "compiler/misuse/passes.h"
#include "compiler/native/passes.h"
#include "compiler/opt/passes.h"
#include "compiler/portable/vendor.h"
#include "compiler/prepare/passes.h"
#include "compiler/shadow/passes.h"
#include "compiler/suspect/passes.h"
#include "compiler/vectorise/passes.h"
#include "compiler/workgroup/passes.h"

enum condition {
    ALWAYS = 0,
    NATIVE = 1 << 0,   /* the result is machine code */
    PORTABLE = 1 << 1, /* or OpenCL C for a vendor's compiler */
    OPTIMISED = 1 << 2,
    UNOPTIMISED = 1 << 3,
    VECTOR = 1 << 4, /* plan_lanes has chosen the vector path */
    LOOPS = 1 << 5,
    RACES = 1 << 6,
    UNINITIALIZED = 1 << 7,
    SHADOW = 1 << 8,    /* either of those two checks is on */
    NO_SHADOW = 1 << 9, /* they keep their records by object, and must see every iteration */
    POLLS = 1 << 10,
    NO_POLLS = 1 << 11, /* a loop that is stopped should leave what it has done */
    WAITS = 1 << 12,    /* a work-item may wait for another in its sub-group */
    SECTIONS = 1 << 13, /* see vectorise/sections.h */
    JITTER = 1 << 14,   /* this and the next are for --compare */
    VARIED = 1 << 15,
    MARKS = 1 << 24, /* this and the next: the kernel has such operations */
    MISUSES = 1 << 25,
    NANS = 1 << 20,
    ARITHMETIC = 1 << 21,
    SUSPECT = 1 << 22,   /* either of those two checks is on */
    LOCK_STEP = 1 << 28, /* lanes see each other's accesses in the order of the source */
    ANY_ORDER = 1 << 29,
    FAST = NATIVE | OPTIMISED,
};

static void pass_refuse_unknown_calls(struct unit *unit);

#define KERNEL(name, conditions) {#name, pass_##name, NULL, conditions}
#define REGION(name, conditions) {#name, NULL, pass_##name, conditions}
#define STAGE(rounds, ...)                                                                         \
    {                                                                                              \
        rounds, (const struct pass[])                                                              \
        {                                                                                          \
            __VA_ARGS__, {0}                                                                       \
        }                                                                                          \
    }

// clang-format off
static const struct stage {
    unsigned max_rounds; /* it is repeated for as long as it makes progress */
    const struct pass *passes;
} stages[] = {
    /* Prepare: one function, in which nothing is undefined. */
    STAGE(1, KERNEL(jitter_rounding, JITTER),           KERNEL(vary_unspecified, VARIED),
             KERNEL(check_arithmetic, ARITHMETIC),      KERNEL(mark_builtins, NANS),
             KERNEL(mark_declarations, UNINITIALIZED),
             KERNEL(mark_variables, ALWAYS),            KERNEL(remove_poison, ALWAYS),
             KERNEL(mark_source, SHADOW),               KERNEL(guard_divisions, ALWAYS),
             KERNEL(instrument_subscripts, ALWAYS),     KERNEL(mark_calls, ALWAYS),
             KERNEL(check_subscripts, ALWAYS),          KERNEL(keep_routines, FAST | NO_SHADOW),
             KERNEL(flatten, ALWAYS),                   KERNEL(inline_routines, FAST),
             KERNEL(follow_members, MARKS),
             KERNEL(remove_vendor_pointers, PORTABLE),  KERNEL(narrow_vector_stores, ALWAYS),
             KERNEL(number_events, MARKS),              KERNEL(split_private, ALWAYS),
             KERNEL(promote_stored_pointers, OPTIMISED),
             KERNEL(fold_marks, SUSPECT),
             KERNEL(define_undef, ALWAYS),              KERNEL(settle_rounding, NATIVE),
             KERNEL(mark_operators, NANS),
             KERNEL(bind_objects, ALWAYS),              KERNEL(list_variables, UNOPTIMISED)),
    /* Check: each pointer becomes an object and an offset, and each access an operation. */
    STAGE(1, KERNEL(encode_pointers, ALWAYS),           KERNEL(lower_copies, ALWAYS),
             KERNEL(describe_outputs, UNINITIALIZED),
             KERNEL(insert_checks, ALWAYS),             KERNEL(instrument_buffers, ALWAYS),
             KERNEL(instrument_images, MARKS),          KERNEL(instrument_copies, MARKS),
             KERNEL(order_shared_loads, LOCK_STEP),
             KERNEL(instrument_races, RACES),           KERNEL(excuse_watches, RACES | OPTIMISED),
             KERNEL(instrument_uninitialized, UNINITIALIZED)),
    /* Simplify. */
    STAGE(1, KERNEL(fold_operations, ALWAYS),           KERNEL(promote_private_arrays, ALWAYS),
             KERNEL(fold_operations, ALWAYS),           KERNEL(verify, ALWAYS),
             KERNEL(remove_dead_code, UNOPTIMISED),     KERNEL(simplify, OPTIMISED),
             KERNEL(prune_misuses, MISUSES),
             KERNEL(convert_switches, OPTIMISED),       KERNEL(fold_operations, OPTIMISED),
             KERNEL(promote_private_arrays, OPTIMISED), KERNEL(note_atomic_use, NATIVE)),
    /* Unroll: offsets become constant, so that arrays and tables go, so that more is constant. */
    STAGE(4, KERNEL(unroll_loops, OPTIMISED),           KERNEL(fold_operations, OPTIMISED),
             KERNEL(promote_private_arrays, OPTIMISED), KERNEL(inline_routines, FAST),
             KERNEL(fold_marks, SUSPECT)),
    /* Optimise. A vendor's compiler does most of this itself. */
    STAGE(1, KERNEL(reassociate, OPTIMISED),            KERNEL(lower_encoding, ALWAYS),
             KERNEL(prune_misuses, MISUSES),
             KERNEL(settle_shadow, SHADOW),             KERNEL(simplify_float_selects, FAST),
             KERNEL(group_alike_arrays, FAST),
             KERNEL(eliminate_redundant_loads, FAST),
             KERNEL(promote_loop_memory, FAST | NO_POLLS | ANY_ORDER),
             KERNEL(forward_loop_stores, FAST),         KERNEL(normalise_loops, NATIVE),
             KERNEL(hoist_misuses, FAST | MISUSES),
             KERNEL(rebase_counters, FAST),             KERNEL(unswitch_loops, FAST | NO_SHADOW),
             KERNEL(count_spins, NATIVE),               KERNEL(insert_polls, POLLS),
             KERNEL(trace_nans, NANS),
             KERNEL(join_components, FAST | NO_SHADOW), KERNEL(consume_loads_early, FAST),
             KERNEL(refuse_unknown_calls, NATIVE)),
    /* Cut at the barriers, and take out what checks can go. */
    STAGE(1, KERNEL(plan_lanes, NATIVE),                KERNEL(find_columns, VECTOR),
             KERNEL(interleave_arrays, NATIVE),
             KERNEL(split_regions, NATIVE),             KERNEL(keep_one_region, PORTABLE),
             REGION(extend_spin_loops, VECTOR | WAITS), REGION(prove_bounds, ALWAYS),
             REGION(hoist_table_checks, FAST | LOOPS | ANY_ORDER),
             REGION(hoist_checks, FAST | LOOPS)),
    /* Vectorise across work-items. */
    STAGE(1, REGION(narrow_products, VECTOR),
             REGION(unroll_row_walks, VECTOR | LOOPS | ANY_ORDER),
             REGION(serialise_sections, SECTIONS),
             REGION(jam_rows, VECTOR | ANY_ORDER),      REGION(combine_accesses, VECTOR | ANY_ORDER),
             REGION(schedule_chains, VECTOR),           REGION(widen, VECTOR),
             REGION(promote_narrow, VECTOR)),
    /* Assemble the work-group's function, of plain instructions. */
    STAGE(1, KERNEL(lower_calls, NATIVE),
             KERNEL(lay_out_memory, NATIVE),            REGION(lower_shadow, SHADOW),
             REGION(lower_notices, SUSPECT),
             REGION(lower_operations, NATIVE),          KERNEL(build_item_loops, NATIVE),
             KERNEL(lower_frame_reads, NATIVE),         KERNEL(emit_descriptor, NATIVE),
             KERNEL(outline, NATIVE),                   KERNEL(align_stack, FAST),
             KERNEL(verify, NATIVE),
             KERNEL(clean_up, NATIVE),                  KERNEL(branch_on_searches, FAST | LOOPS),
             KERNEL(extend_at_loads, FAST | VECTOR),
             KERNEL(sink_into_branches, FAST),          KERNEL(fuse_bit_logic, FAST),
             KERNEL(split_long_blocks, FAST),           KERNEL(locate_variables, UNOPTIMISED),
             KERNEL(verify, ALWAYS)),
};
// clang-format on

static unsigned conditions_of(const struct unit *unit)
{
    return (unit->is_portable ? PORTABLE : NATIVE) |
           (unit->is_unoptimised ? UNOPTIMISED : OPTIMISED) | (unit->width > 1 ? VECTOR : 0) |
           (unit->has_loops ? LOOPS : 0) | (unit->has_marks ? MARKS : 0) |
           (unit->has_misuses ? MISUSES : 0) |
           (unit->has_sections ? SECTIONS
            : unit->may_wait   ? WAITS
                               : 0) |
           (unit_has(unit, VARIANT_RACES) ? RACES : 0) |
           (unit_has(unit, VARIANT_UNINITIALIZED) ? UNINITIALIZED : 0) |
           (unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED) ? SHADOW : NO_SHADOW) |
           (unit_has(unit, VARIANT_NAN_ORIGINS) ? NANS | SUSPECT : 0) |
           (unit_has(unit, VARIANT_UNDEFINED_ARITHMETIC) ? ARITHMETIC | SUSPECT : 0) |
           (unit->variant.is_lock_step ? LOCK_STEP : ANY_ORDER) |
           (unit->variant.jitter_ulps ? JITTER : 0) |
           (unit_has(unit, VARIANT_VARY_UNSPECIFIED) ? VARIED : 0) |
           (unit_has(unit, VARIANT_VARY_PADDING) ? VARIED : 0) |
           (unit_has(unit, VARIANT_POLLS) ? POLLS : NO_POLLS);
}

const struct pass *pipeline_next(struct pipeline_cursor *cursor, const struct unit *unit)
{
    if (!stages[cursor->stage].passes[cursor->pass].name) {
        bool is_repeated = ++cursor->round < stages[cursor->stage].max_rounds &&
                           cursor->progress != unit->progress;
        *cursor = (struct pipeline_cursor){.stage = cursor->stage + !is_repeated,
                                           .round = is_repeated ? cursor->round : 0,
                                           .progress = unit->progress};
    }
    if (cursor->stage == COUNT(stages) || unit->has_failed)
        return NULL;
    return &stages[cursor->stage].passes[cursor->pass++];
}

void pipeline_apply(const struct pass *pass, struct unit *unit)
{
    if (pass->conditions & ~conditions_of(unit))
        return;
    if (pass->run)
        pass->run(unit);
    else
        ARRAY_FOR_EACH(region, &unit->regions)
            pass->run_on_region(unit, region);
}

void pass_verify(struct unit *unit)
{
    char *complaint = NULL;
    if (LLVMVerifyModule(unit->ir.module, LLVMReturnStatusAction, &complaint))
        unit_fail(unit, "internal error: kernel '%s' has become malformed:\n%s", unit->info->name,
                  complaint);
    LLVMDisposeMessage(complaint);
}

/* A call that is neither inlined nor an operation would run unchecked, or fail to link. */
static void pass_refuse_unknown_calls(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn)
        if (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst) && op_of(inst) == OP_NONE) {
            unit_fail(unit,
                      "error: kernel '%s' calls '%s' in a way that does not match its definition\n",
                      unit->info->name, ir_callee_name(inst));
            return;
        }
}
