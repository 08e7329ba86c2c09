#include "compiler/pipeline.h"

#include <llvm-c/Analysis.h>

#include "compiler/checks/passes.h"
#include "compiler/debug/passes.h"
#include "compiler/native/passes.h"
#include "compiler/shadow/passes.h"
#include "compiler/simd/passes.h"

const struct pass pipeline[] = {
    {"mark-variables", pass_mark_variables},
    {"define", pass_define},
    {"mark-source", pass_mark_source},
    {"safe-divide", pass_safe_divide},
    {"subscripts", pass_subscripts},
    {"flatten", pass_flatten},
    {"narrow", pass_narrow},
    {"split-private", pass_split_private},
    {"harden", pass_harden},
    {"bind", pass_bind},
    {"list-variables", pass_list_variables},
    {"encode-pointers", pass_encode_pointers},
    {"copies", pass_copies},
    {"bounds", pass_bounds},
    {"watch", pass_watch},
    {"twins", pass_twins},
    {"fold", pass_fold},
    {"promote", pass_promote},
    {"optimise", pass_optimise},
    {"lower-encoding", pass_lower_encoding},
    {"settle-shadow", pass_settle_shadow},
    {"choices", pass_choices},
    {"kin", pass_kin},
    {"reuse", pass_reuse},
    {"keep", pass_keep},
    {"forward", pass_forward},
    {"rebase", pass_rebase},
    {"polls", pass_polls},
    {"plan", pass_plan},
    {"interleave", pass_interleave},
    {"regions", pass_regions},
    {"extend-spin-loops", pass_extend_spin_loops},
    {"prove", pass_prove},
    {"serial", pass_serial},
    {"unroll", pass_unroll},
    {"stack", pass_stack},
    {"pack", pass_pack},
    {"batch", pass_batch},
    {"widen", pass_widen},
    {"layout", pass_layout},
    {"lower-shadow", pass_lower_shadow},
    {"lower", pass_lower},
    {"group", pass_group},
    {"frame", pass_frame},
    {"describe", pass_describe},
    {"outline", pass_outline},
    {"polish", pass_polish},
    {"shorten", pass_shorten},
    {"locate-variables", pass_locate_variables},
};

const size_t pipeline_length = COUNT(pipeline);

bool pipeline_verify(const struct unit *unit, const char *after, struct text *log)
{
    char *complaint = NULL;
    bool is_broken = LLVMVerifyModule(unit->ir.module, LLVMReturnStatusAction, &complaint);
    if (is_broken)
        text_printf(log, "internal error: kernel '%s' is malformed after pass '%s':\n%s",
                    unit->info->name, after, complaint);
    LLVMDisposeMessage(complaint);
    return !is_broken;
}
