/* Takes reports out of the loops that are sure to make them, and drops those that an earlier one
 * makes needless. A kernel that commits a misuse at every access then has the loops of one that
 * does not. Needs: the normal form of loops. Keeps: the control-flow graph. */
#include "compiler/analysis/cfg.h"
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"

/* Of the earlier reports that one is compared with. Unrolling may have made thousands. */
enum { MAX_COMPARED = 64 };

static bool runs_before_leaving(const struct cfg *cfg, int header, int block)
{
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, header, *succ) && !cfg_dominates(cfg, block, i))
                return false;
    return cfg_dominates(cfg, block, cfg->blocks[header].loop_end);
}

static void hoist(struct ir *ir, const struct cfg *cfg, LLVMValueRef report)
{
    for (;;) {
        int block = cfg_block_of(cfg, report), header = cfg->blocks[block].loop;
        if (header == NO_BLOCK ||
            cfg_block_of(cfg, LLVMGetOperand(report, MISUSE_CONDITION)) >= header ||
            cfg_block_of(cfg, LLVMGetOperand(report, MISUSE_VALUE)) >= header ||
            !runs_before_leaving(cfg, header, block))
            return;
        ir_before(ir, LLVMGetBasicBlockTerminator(cfg_preheader(cfg, header)));
        ir_move_here(ir, report);
    }
}

/* One read says all that there is to say about a write-only buffer. */
static bool says_the_same(const struct unit *unit, LLVMValueRef one, LLVMValueRef other)
{
    const struct abi_site *a = &unit->sites.items[op_constant(one, MISUSE_SITE)],
                          *b = &unit->sites.items[op_constant(other, MISUSE_SITE)];
    bool is_about_object =
        a->misuse.what >= MISUSE_ALIASED_READ && a->misuse.what <= MISUSE_WRITE_ONLY;
    return LLVMGetOperand(one, MISUSE_CONDITION) == LLVMGetOperand(other, MISUSE_CONDITION) &&
           a->misuse.what == b->misuse.what && a->misuse.object == b->misuse.object &&
           (is_about_object || (a->line == b->line && a->file == b->file));
}

static bool is_needless(const struct unit *unit, const struct cfg *cfg, const value_list *kept,
                        LLVMValueRef report)
{
    for (size_t i = kept->count - MIN(kept->count, (size_t)MAX_COMPARED); i < kept->count; i++)
        if (says_the_same(unit, kept->items[i], report) &&
            cfg_dominates(cfg, cfg_block_of(cfg, kept->items[i]), cfg_block_of(cfg, report)))
            return true;
    return false;
}

void pass_hoist_misuses(struct unit *unit)
{
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    OWNED value_list kept = {0};
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            if (op_of(inst) == OP_MISUSE)
                hoist(&unit->ir, &cfg, inst);
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref) {
            if (op_of(inst) == OP_MISUSE && is_needless(unit, &cfg, &kept, inst))
                LLVMInstructionEraseFromParent(inst);
            else if (op_of(inst) == OP_MISUSE)
                ARRAY_PUSH(&kept, inst);
        }
}
