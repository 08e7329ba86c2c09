/* Turns watches, suspicions and news of ordering into calls of the host: one for a whole vector
 * where the vectoriser asks, and afterwards one for each that is left in scalar form. Needs: a
 * layout. */
#include "compiler/native/host.h"
#include "compiler/shadow/passes.h"
#include "compiler/simd/widen.h"

enum { WATCH_HANDLE, WATCH_OFFSET, WATCH_SITE, WATCH_LANES, WATCH_VALUE };
enum { SUSPECT_SITE, SUSPECT_LANES, SUSPECT_TAINT };

static bool has_value(const struct unit *unit, LLVMValueRef watch)
{
    return LLVMTypeOf(LLVMGetOperand(watch, WATCH_VALUE)) != unit->ir.i1;
}

static bool widen_watch(struct widener *w, LLVMValueRef inst)
{
    struct unit *unit = w->unit;
    struct ir *ir = w->ir;
    LLVMValueRef handle = LLVMGetOperand(inst, WATCH_HANDLE);
    struct abi_site site = unit->sites.items[op_constant(inst, WATCH_SITE)];
    if (!shape_is_uniform(&w->shapes, handle) ||
        (site.component_bytes & (site.component_bytes - 1)))
        return false;
    site.width = w->width;
    ARRAY_PUSH(&unit->sites, site);
    ir_store(ir, wide_part(w, LLVMGetOperand(inst, WATCH_OFFSET), 0),
             MEMORY_IN_FRAME(unit, offsets));
    for (unsigned c = 0; has_value(unit, inst) && c < site.component_count; c++)
        ir_store(ir, wide_part(w, LLVMGetOperand(inst, WATCH_VALUE), c),
                 memory_in_frame(unit, offsetof(struct abi_frame, data) +
                                           site.component_bytes * c * w->width));
    host_call(unit, (struct host_request){HOST_WATCH,
                                          ir_i32(ir, unit->sites.count - 1),
                                          wide_first(w, handle),
                                          mask_bits(w, w->mask),
                                          {0}});
    return true;
}

static void widen_suspect(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef taint = wide_part(w, LLVMGetOperand(inst, SUSPECT_TAINT), 0);
    LLVMValueRef tainted =
        ir_both(ir, w->mask, mask_of(w, ir_compare_int(ir, LLVMIntNE, taint, 0)));
    LLVMBasicBlockRef after = ir_new_block(ir, ""), tell = ir_new_block(ir, "tainted");
    ir_branch_usually(ir, LLVMBuildNot(ir->builder, mask_any(w, tainted), ""), after, tell);
    ir_at_end(ir, tell);
    ir_store(ir, taint, MEMORY_IN_FRAME(w->unit, data));
    unsigned site = (unsigned)w->unit->sites.count;
    struct abi_site wide = w->unit->sites.items[op_constant(inst, SUSPECT_SITE)];
    wide.width = w->width;
    ARRAY_PUSH(&w->unit->sites, wide);
    host_call(w->unit, (struct host_request){HOST_SUSPECT, .site = ir_i32(ir, site),
                                             .lanes = mask_bits(w, tainted)});
    LLVMBuildBr(ir->builder, after);
    ir_at_end(ir, after);
}

bool widen_shadow(struct widener *w, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op == OP_SUSPECT)
        widen_suspect(w, inst);
    return op == OP_SUSPECT || (op == OP_WATCH && widen_watch(w, inst));
}

static void lower_watch(struct unit *unit, LLVMValueRef inst)
{
    if (has_value(unit, inst))
        ir_store(&unit->ir, LLVMGetOperand(inst, WATCH_VALUE), MEMORY_IN_FRAME(unit, data));
    host_call(unit, (struct host_request){HOST_WATCH,
                                          LLVMGetOperand(inst, WATCH_SITE),
                                          LLVMGetOperand(inst, WATCH_HANDLE),
                                          LLVMGetOperand(inst, WATCH_LANES),
                                          {LLVMGetOperand(inst, WATCH_OFFSET)}});
}

static void lower_suspect(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef taint = LLVMGetOperand(inst, SUSPECT_TAINT);
    LLVMBasicBlockRef after = ir_split_before(ir, inst), tell = ir_new_block(ir, "tainted");
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntEQ, taint, 0), after, tell);
    ir_at_end(ir, tell);
    ir_store(ir, taint, MEMORY_IN_FRAME(unit, data));
    host_call(unit, (struct host_request){HOST_SUSPECT, .site = LLVMGetOperand(inst, SUSPECT_SITE),
                                          .lanes = LLVMGetOperand(inst, SUSPECT_LANES)});
    LLVMBuildBr(ir->builder, after);
}

static void lower(struct unit *unit, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op != OP_WATCH && op != OP_SUSPECT && op != OP_SYNC)
        return;
    ir_before(&unit->ir, inst);
    if (op == OP_WATCH)
        lower_watch(unit, inst);
    else if (op == OP_SUSPECT)
        lower_suspect(unit, inst);
    else
        host_call(unit, (struct host_request){HOST_SYNC, .lanes = LLVMGetOperand(inst, 0),
                                              .operands = {LLVMGetOperand(inst, 1)}});
    LLVMInstructionEraseFromParent(inst);
}

void pass_lower_shadow(struct unit *unit)
{
    if (!unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED))
        return;
    ARRAY_FOR_EACH(region, &unit->regions)
        FOR_EACH_INST(inst, region->fn)
            lower(unit, inst);
}
