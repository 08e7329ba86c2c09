/* Runs scalar code for one active lane after another. Vectors pass through buffers on the stack,
 * from which one load takes any lane. */
#include "compiler/vectorise/widen.h"

enum { BUFFER_LANE_BYTES = 16 };

struct lane_loop lanes_begin(struct widener *w)
{
    struct ir *ir = w->ir;
    LLVMValueRef bits = mask_bits(w, w->mask);
    LLVMBasicBlockRef before = ir_here(ir), body = ir_new_block(ir, "lane");
    ir_jump(ir, body, body);
    LLVMValueRef left = LLVMBuildPhi(ir->builder, ir->i64, "");
    ir_add_incoming(left, bits, before);
    return (struct lane_loop){
        ir_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){left, ir_int(ir->i1, 1)}, 2), left, NULL};
}

struct lane_loop lanes_begin_counting(struct widener *w)
{
    struct ir *ir = w->ir;
    LLVMValueRef bits = mask_bits(w, w->mask), zero = ir_i64(ir, 0);
    LLVMBasicBlockRef before = ir_here(ir), next = ir_new_block(ir, "next_lane"),
                      body = ir_new_block(ir, ""), header = ir_new_block(ir, "lane");
    ir_jump(ir, header, header);
    LLVMValueRef lane = LLVMBuildPhi(ir->builder, ir->i64, "");
    ir_add_incoming(lane, zero, before);
    LLVMValueRef is_active = ir_resize(ir, ir_binary(ir, LLVMLShr, bits, lane), ir->i1);
    ir_branch_usually(ir, is_active, body, next);
    ir_at_end(ir, body);
    return (struct lane_loop){lane, NULL, next};
}

void lanes_end(struct widener *w, struct lane_loop loop)
{
    struct ir *ir = w->ir;
    if (loop.next) {
        ir_jump(ir, loop.next, loop.next);
    }
    LLVMValueRef phi = loop.next ? loop.lane : loop.left;
    LLVMValueRef rest = loop.next ? ir_binary_int(ir, LLVMAdd, phi, 1)
                                  : ir_both(ir, phi, ir_binary_int(ir, LLVMAdd, phi, -1));
    LLVMBasicBlockRef last = ir_here(ir), after = ir_new_block(ir, "");
    ir_add_incoming(phi, rest, last);
    LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntNE, rest, loop.next ? w->width : 0),
                    LLVMGetInstructionParent(phi), after);
    ir_at_end(ir, after);
}

static LLVMValueRef buffer_at(struct widener *w, unsigned buffer)
{
    while (w->buffers.count <= buffer) {
        LLVMValueRef memory =
            ir_variable(w->ir, LLVMArrayType2(w->ir->i8, (uint64_t)w->width * BUFFER_LANE_BYTES));
        LLVMSetAlignment(memory, 4 * w->unit->target->lanes);
        ARRAY_PUSH(&w->buffers, memory);
    }
    return w->buffers.items[buffer];
}

/* Vectors of i1 or i24 are packed in memory, so integers are kept at a size that can be addressed.
 */
static LLVMTypeRef stored_type(const struct ir *ir, LLVMTypeRef component)
{
    unsigned bits = ir_int_bits(component), stored = bits == 1 ? 32 : 8;
    while (stored < bits)
        stored *= 2;
    return bits ? LLVMIntTypeInContext(ir->context, stored) : component;
}

static LLVMValueRef as_type(struct ir *ir, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value
                                     : LLVMBuildIntCast2(ir->builder, value, type, true, "");
}

static LLVMValueRef element_at(struct widener *w, unsigned buffer, LLVMTypeRef stored,
                               LLVMValueRef lane)
{
    return LLVMBuildGEP2(w->ir->builder, stored, buffer_at(w, buffer), &lane, 1, "");
}

void lanes_spill(struct widener *w, unsigned buffer, LLVMTypeRef component, LLVMValueRef vector)
{
    LLVMTypeRef stored = stored_type(w->ir, component);
    ir_store(w->ir, as_type(w->ir, vector, LLVMVectorType(stored, w->width)), buffer_at(w, buffer));
}

static LLVMValueRef lanes_fill(struct widener *w, unsigned buffer, LLVMTypeRef component)
{
    LLVMValueRef vector = ir_load(w->ir, LLVMVectorType(stored_type(w->ir, component), w->width),
                                  buffer_at(w, buffer));
    return as_type(w->ir, vector, wide_part_type(w, component));
}

LLVMValueRef lanes_get(struct widener *w, unsigned buffer, LLVMTypeRef component, LLVMValueRef lane)
{
    LLVMTypeRef stored = stored_type(w->ir, component);
    return as_type(w->ir, ir_load(w->ir, stored, element_at(w, buffer, stored, lane)), component);
}

static void lanes_set(struct widener *w, unsigned buffer, LLVMValueRef lane, LLVMValueRef scalar)
{
    LLVMTypeRef stored = stored_type(w->ir, LLVMTypeOf(scalar));
    ir_store(w->ir, as_type(w->ir, scalar, stored), element_at(w, buffer, stored, lane));
}

void lanes_spill_value(struct widener *w, LLVMValueRef value, unsigned *buffer)
{
    if (!shape_is_uniform(&w->shapes, value))
        for (unsigned c = 0; c < ir_component_count(LLVMTypeOf(value)); c++)
            lanes_spill(w, (*buffer)++, ir_component_type(LLVMTypeOf(value), c),
                        wide_part(w, value, c));
}

LLVMValueRef lanes_load_value(struct widener *w, LLVMValueRef value, unsigned *buffer,
                              LLVMValueRef lane)
{
    if (shape_is_uniform(&w->shapes, value))
        return wide_first(w, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef own = LLVMConstNull(type);
    for (unsigned c = 0; c < ir_component_count(type); c++)
        own = ir_with_component(w->ir, own, c,
                                lanes_get(w, (*buffer)++, ir_component_type(type, c), lane));
    return own;
}

void lanes_store_value(struct widener *w, LLVMValueRef own, unsigned *buffer, LLVMValueRef lane)
{
    for (unsigned c = 0; c < ir_component_count(LLVMTypeOf(own)); c++)
        lanes_set(w, (*buffer)++, lane, ir_component(w->ir, own, c));
}

void lanes_fill_value(struct widener *w, LLVMValueRef value, unsigned *buffer)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned c = 0; c < ir_component_count(type); c++)
        wide_define(w, value)->parts[c] = lanes_fill(w, (*buffer)++, ir_component_type(type, c));
}

void widen_each_lane(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    unsigned results = 0, buffer = 0;
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        lanes_spill_value(w, LLVMGetOperand(inst, i), &results);
    struct lane_loop loop = lanes_begin(w);
    LLVMValueRef copy = LLVMInstructionClone(inst);
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        LLVMSetOperand(copy, i, lanes_load_value(w, LLVMGetOperand(inst, i), &buffer, loop.lane));
    op_set_lanes(copy, ir_binary(ir, LLVMShl, ir_i64(ir, 1), loop.lane));
    ir_insert(ir, copy);
    if (LLVMGetFirstUse(inst))
        lanes_store_value(w, copy, &buffer, loop.lane);
    lanes_end(w, loop);
    if (LLVMGetFirstUse(inst))
        lanes_fill_value(w, inst, &results);
}
