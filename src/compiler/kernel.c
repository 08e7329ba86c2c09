#include "compiler/kernel.h"

#include "compiler/checks/passes.h"
#include "compiler/ir/ops.h"
#include "compiler/native/passes.h"
#include "compiler/native/target.h"
#include "compiler/pipeline.h"
#include "compiler/simd/passes.h"

/* A call that is neither inlined nor an operation would run unchecked, or fail to link. */
static bool has_only_known_calls(const struct unit *unit, struct text *log)
{
    FOR_EACH_INST(inst, unit->fn)
        if (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst) && op_of(inst) == OP_NONE) {
            text_printf(
                log, "error: kernel '%s' calls '%s' in a way that does not match its definition\n",
                unit->info->name, ir_callee_name(inst));
            return false;
        }
    return true;
}

/* The kernel and the application have been told how wide a sub-group is. */
static bool has_promised_width(const struct unit *unit, struct text *log)
{
    if (!unit->info->uses_sub_groups || unit->width == variant_lanes(unit->variant.simd))
        return true;
    text_printf(log,
                "error: kernel '%s' uses sub-groups, but computes with a type that has no vector "
                "form. Set BELAY_SIMD=off to run it in sub-groups of one.\n",
                unit->info->name);
    return false;
}

/* LLVM's optimisers can turn malformed IR into IR that is well formed and wrong. So it is verified
 * before each long run of them, as well as before it becomes code. */
static bool wants_sound_input(const struct pass *pass)
{
    return pass->run == pass_optimise || pass->run == pass_polish;
}

static bool run_passes(struct unit *unit, bool wants_code, struct text *log)
{
    const struct pass *last = &pipeline[pipeline_length - 1];
    for (const struct pass *pass = pipeline; pass <= last; pass++) {
        if (pass->run == pass_plan && !has_only_known_calls(unit, log))
            return false;
        pass->run(unit);
        if (pass < last && wants_sound_input(pass + 1) && !pipeline_verify(unit, pass->name, log))
            return false;
        if (pass->run == pass_plan && !has_promised_width(unit, log))
            return false;
        if (pass->run == pass_plan && !wants_code)
            return true;
    }
    return pipeline_verify(unit, last->name, log);
}

bool kernel_compile(const struct kernel_request *request, struct text *object, struct text *remarks,
                    struct text *log)
{
    struct unit unit;
    target_initialise();
    unit_open(&unit, request->module, request->info, &request->variant);
    unit.is_unoptimised = request->is_unoptimised;
    unit.remarks = remarks;
    bool is_compiled =
        run_passes(&unit, object, log) && (!object || target_emit(&unit, object, log));
    unit_close(&unit);
    return is_compiled;
}
