/* The operations of the race and uninitialised checks, as one call of the host for a whole vector.
 */
#include "compiler/native/host.h"
#include "compiler/vectorise/widen.h"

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
    for (unsigned c = 0; op_watches_value(inst) && c < site.component_count; c++)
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
    ir_jump(ir, after, after);
}

bool widen_shadow(struct widener *w, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op == OP_SUSPECT)
        widen_suspect(w, inst);
    return op == OP_SUSPECT || (op == OP_WATCH && widen_watch(w, inst));
}
