/* Hands a value that one iteration of a loop stores straight to the next, which would load it: a
 * running total kept in a buffer, or the previous cell of a table. The store stays, with its check,
 * and so does the first iteration's load. If the store is dropped, the next iteration gets zero.
 * LLVM does not do this for operations. Needs: an optimised kernel. */
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/memory.h"
#include "compiler/opt/passes.h"

enum { MAX_WRITES = 32 }; /* in a loop, since each is compared with every load */

/* The loop's only instruction that may change the object of `load`, or NULL. */
static LLVMValueRef only_write(const struct unit *unit, const value_list *writes, LLVMValueRef load)
{
    LLVMValueRef found = NULL;
    ARRAY_FOR_EACH(write, writes)
        if (dependence_may_change(unit, *write, load)) {
            if (found)
                return NULL;
            found = *write;
        }
    return found;
}

static bool is_read_next_iteration(const struct cfg *cfg, int header, const struct footprint *store,
                                   const struct footprint *load)
{
    int64_t stride, distance;
    if (store->access.op != OP_STORE || (store->access.flags & ACCESS_VOLATILE) ||
        store->access.type != load->access.type ||
        cfg_block_of(cfg, load->access.handle) >= header ||
        !loop_find_stride(cfg, header, load->access.offset, &stride))
        return false;
    const struct linear_sum *read = &load->offset;
    /* A narrow counter, or anything worked out from one, may wrap around between two iterations. */
    for (const struct linear_term *term = read->terms; term < read->terms + read->count; term++)
        if (cfg_block_of(cfg, term->value) >= header &&
            (!LLVMIsAPHINode(term->value) || ir_int_bits(LLVMTypeOf(term->value)) < 32))
            return false;
    return footprint_find_distance(load, store, &distance) && distance == stride;
}

static void forward(struct unit *unit, const struct cfg *cfg, int header, LLVMValueRef load,
                    LLVMValueRef write)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef stored = memory_value_after(unit, write);
    ir_before(ir, LLVMGetBasicBlockTerminator(cfg_preheader(cfg, header)));
    LLVMValueRef first = LLVMInstructionClone(load);
    LLVMSetOperand(first, 1,
                   loop_value_after(ir, cfg, header, LLVMGetOperand(load, 1), ir_i64(ir, 0)));
    ir_insert(ir, first);
    ir_before(ir, LLVMGetFirstInstruction(cfg->blocks[header].ref));
    ir_replace(load,
               ir_join(ir, first, cfg_preheader(cfg, header), stored, cfg_latch(cfg, header)));
}

/* Only loads in the header qualify: it runs whenever the preheader does, so no fault is invented.
 */
static void forward_in(struct unit *unit, const struct cfg *cfg, int header)
{
    int latch = cfg->blocks[header].loop_end;
    OWNED value_list writes = dependence_list_writes(unit, cfg, header);
    OWNED struct map passed = {0};
    FOR_EACH_INST_IN(inst, cfg->blocks[header].ref) {
        struct footprint load, store;
        map_add(&passed, inst);
        if (writes.count > MAX_WRITES || op_of(inst) != OP_LOAD ||
            !footprint_read(unit, inst, &load))
            continue;
        LLVMValueRef write = only_write(unit, &writes, inst);
        if (write && !map_get(&passed, write) && footprint_read(unit, write, &store) &&
            cfg_dominates(cfg, cfg_block_of(cfg, write), latch) &&
            memory_can_foresee(unit, &store.access) &&
            is_read_next_iteration(cfg, header, &store, &load))
            forward(unit, cfg, header, inst, write);
    }
}

void pass_forward_loop_stores(struct unit *unit)
{
    loops_normalise(&unit->ir, unit->fn);
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    for (int i = 0; i < cfg.count; i++)
        if (loop_is_innermost(&cfg, i))
            forward_in(unit, &cfg, i);
}
