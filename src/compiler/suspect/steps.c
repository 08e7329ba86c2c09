#include "compiler/suspect/steps.h"

#include <llvm-c/Target.h>

#include "base/alloc.h"
#include "compiler/suspect/operations.h"

enum { MAX_UNCUT_SIZE = 8 }; /* so many steps cost about as much to carry as to test */

static unsigned bits_of(const struct ir *ir, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir->module), type);
}

unsigned piece_total_bits(const struct ir *ir, LLVMValueRef value)
{
    return bits_of(ir, LLVMTypeOf(value));
}

static unsigned component_bits(const struct ir *ir, LLVMValueRef value)
{
    return bits_of(ir, ir_component_type(LLVMTypeOf(value), 0));
}

/* Any component of a scalar is itself. */
static struct piece component_of(const struct ir *ir, LLVMValueRef value, unsigned index)
{
    unsigned bits = component_bits(ir, value);
    return (struct piece){value, ir_is_vector(LLVMTypeOf(value)) ? index * bits : 0, bits};
}

LLVMValueRef piece_build(struct unit *unit, struct piece piece)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef value = piece.value;
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, piece.bits);
    if (component_bits(ir, value) < piece.bits)
        value = LLVMBuildBitCast(
            ir->builder, value, LLVMVectorType(type, piece_total_bits(ir, value) / piece.bits), "");
    unsigned bits = component_bits(ir, value);
    value = ir_component(ir, value, piece.offset / bits);
    if (bits == piece.bits)
        return bits < 8 ? ir_resize(ir, value, ir->i32) : value;
    value = LLVMBuildBitCast(ir->builder, value, LLVMIntTypeInContext(ir->context, bits), "");
    return ir_resize(ir, ir_binary_int(ir, LLVMLShr, value, piece.offset % bits), type);
}

static struct step *find(const struct steps *steps, struct piece piece)
{
    struct step *step = map_get(&steps->by_value, piece.value);
    while (step && (step->piece.offset != piece.offset || step->piece.bits != piece.bits))
        step = step->next;
    return step;
}

static struct step *create(struct steps *steps, struct step step)
{
    struct step *created = alloc_copy(&step, sizeof step);
    ARRAY_PUSH(&steps->all, created);
    return created;
}

struct step *steps_integer(struct steps *steps, LLVMValueRef value)
{
    struct ir *ir = &steps->unit->ir;
    const struct object *object = ir_is_pointer(value) ? unit_object(steps->unit, value) : NULL;
    if (object) {
        value = ir_i64(ir, unit_number(steps->unit, object));
    } else if (ir_is_pointer(value)) {
        if (LLVMIsAInstruction(value))
            ir_before(ir, ir_point_after(value));
        value = LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
    }
    struct step *step = map_get(&steps->integers, value);
    if (!step) {
        step = create(steps, (struct step){.piece = component_of(ir, value, 0)});
        map_put(&steps->integers, value, step);
    }
    return step;
}

/* ---- Pieces that are only moved ---- */

static bool fits(const struct ir *ir, struct piece piece)
{
    unsigned total = piece_total_bits(ir, piece.value);
    return piece.offset < total && piece.offset % piece.bits == 0 && total % piece.bits == 0 &&
           !(component_bits(ir, piece.value) & (component_bits(ir, piece.value) - 1));
}

static struct piece through_vector(const struct ir *ir, struct piece piece)
{
    LLVMValueRef inst = piece.value, first = LLVMGetOperand(inst, 0);
    unsigned bits = component_bits(ir, inst), index = piece.offset / bits;
    int64_t chosen;
    if (bits < piece.bits)
        return piece;
    if (LLVMIsAShuffleVectorInst(inst)) {
        unsigned count = LLVMGetVectorSize(LLVMTypeOf(first));
        chosen = LLVMGetMaskValue(inst, index);
        if (chosen < 0)
            return piece;
        first = LLVMGetOperand(inst, chosen >= count);
        chosen %= count;
    } else if (!ir_is_constant_int(LLVMGetOperand(inst, ir_operand_count(inst) - 1), &chosen)) {
        return piece;
    } else if (LLVMIsAInsertElementInst(inst)) {
        first = LLVMGetOperand(inst, chosen == index);
        chosen = chosen == index ? 0 : index;
    }
    return (struct piece){first, (unsigned)chosen * bits + piece.offset % bits, piece.bits};
}

/* The same bits in an operand, or else the piece as it is. */
static struct piece find_source(const struct ir *ir, struct piece piece)
{
    LLVMOpcode opcode = ir_opcode(piece.value);
    if (opcode == LLVMExtractElement || opcode == LLVMInsertElement || opcode == LLVMShuffleVector)
        return through_vector(ir, piece);
    bool is_shift = opcode == LLVMShl || opcode == LLVMLShr,
         is_scalar = !ir_is_vector(LLVMTypeOf(piece.value));
    int64_t shift = 0;
    if (is_shift
            ? !ir_is_constant_int(LLVMGetOperand(piece.value, 1), &shift)
            : opcode != LLVMBitCast && opcode != LLVMFreeze && op_of(piece.value) != OP_OPAQUE &&
                  !(is_scalar && (opcode == LLVMTrunc || opcode == LLVMZExt)))
        return piece;
    if (is_shift && !is_scalar)
        return piece;
    return (struct piece){LLVMGetOperand(piece.value, 0),
                          piece.offset + (unsigned)(opcode == LLVMShl ? -shift : shift),
                          piece.bits};
}

/* ---- Pieces that are computed or chosen ---- */

static void add_input(struct steps *steps, struct step *step, struct piece piece)
{
    struct step *input = steps_trace(steps, piece, step->piece.value);
    step->size = MIN(step->size + input->size + 1, MAX_UNCUT_SIZE + 1);
    ARRAY_PUSH(&step->inputs, input);
}

/* The same bits of another value. */
static void add_alike(struct steps *steps, struct step *step, LLVMValueRef value)
{
    add_input(steps, step, (struct piece){value, step->piece.offset, step->piece.bits});
}

static void add_integer_piece(struct steps *steps, struct step *step, struct piece piece)
{
    ARRAY_PUSH(&step->inputs, create(steps, (struct step){.piece = piece}));
}

static void add_integer(struct steps *steps, struct step *step, LLVMValueRef value)
{
    struct step *input = steps_integer(steps, value);
    ARRAY_PUSH(&step->inputs, input);
}

static void trace_mark(struct steps *steps, struct step *step)
{
    const struct unit *unit = steps->unit;
    LLVMValueRef mark = step->piece.value;
    step->kind = STEP_MADE;
    step->detail = (unsigned)op_constant(mark, MADE_SITE);
    struct note_operation note = operation_at_site(unit, step->detail);
    for (unsigned i = 0; i < note.operand_count; i++)
        for (unsigned c = 0; c < note.operands[i].count; c++)
            (note.operands[i].kind == NUMBER_REAL ? add_input : add_integer_piece)(
                steps, step,
                component_of(&unit->ir, LLVMGetOperand(mark, MADE_OPERANDS + i),
                             note.operands[i].count > 1 ? c : step->component));
}

static void trace_arithmetic(struct steps *steps, struct step *step)
{
    LLVMValueRef inst = step->piece.value;
    bool picks = ir_is_intrinsic(inst, "llvm.minnum") || ir_is_intrinsic(inst, "llvm.maxnum");
    unsigned count = ir_is_intrinsic(inst, "llvm.copysign") ? 1 : ir_operand_count(inst);
    step->kind = picks ? STEP_PICKED : STEP_PASSED;
    for (unsigned i = 0; i < count; i++)
        add_input(steps, step,
                  component_of(&steps->unit->ir, LLVMGetOperand(inst, i), step->component));
}

static bool crosses_loop(const struct cfg *cfg, int block)
{
    ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds) {
        int loop = cfg->blocks[*pred].loop;
        if (loop != NO_BLOCK && !cfg_is_in_loop(cfg, loop, block))
            return true;
    }
    return cfg_is_header(cfg, block);
}

/* The position of the block that was left among the predecessors of the phi's. */
static LLVMValueRef edge_number(struct steps *steps, LLVMValueRef phi)
{
    struct ir *ir = &steps->unit->ir;
    const struct cfg_block *block = &steps->cfg->blocks[cfg_block_of(steps->cfg, phi)];
    LLVMValueRef number = map_get(&steps->edge_numbers, block);
    if (number)
        return number;
    ir_before(ir, phi);
    number = LLVMBuildPhi(ir->builder, ir->i32, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        size_t position = 0;
        while (position < block->preds.count &&
               block->preds.items[position] != cfg_number(steps->cfg, from))
            position++;
        ir_add_incoming(number, ir_i32(ir, position), from);
    }
    map_put(&steps->edge_numbers, block, number);
    return number;
}

static void carry(struct steps *steps, struct step *step)
{
    step->kind = STEP_CARRIED;
    step->detail = (unsigned)steps->carried.count;
    ARRAY_PUSH(&steps->carried, step);
}

static void trace_phi(struct steps *steps, struct step *step)
{
    const struct cfg *cfg = steps->cfg;
    LLVMValueRef phi = step->piece.value;
    int block = cfg_block_of(cfg, phi);
    if (crosses_loop(cfg, block)) {
        carry(steps, step);
        return;
    }
    step->kind = STEP_CHOSEN;
    add_integer(steps, step, edge_number(steps, phi));
    ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds)
        add_alike(steps, step, ir_incoming(phi, cfg->blocks[*pred].ref));
}

/* An element at an index that only the run can tell. */
static void trace_element(struct steps *steps, struct step *step)
{
    struct ir *ir = &steps->unit->ir;
    LLVMValueRef inst = step->piece.value, vector = LLVMGetOperand(inst, 0),
                 index = LLVMGetOperand(inst, ir_operand_count(inst) - 1);
    unsigned bits = component_bits(ir, inst), within = step->piece.offset % bits;
    step->kind = STEP_CHOSEN;
    ir_before(ir, inst);
    if (LLVMIsAInsertElementInst(inst)) {
        add_integer(steps, step, ir_compare_int(ir, LLVMIntEQ, index, step->component));
        add_alike(steps, step, vector);
        add_input(steps, step, (struct piece){LLVMGetOperand(inst, 1), within, step->piece.bits});
        return;
    }
    add_integer(steps, step, ir_resize(ir, index, ir->i32));
    for (unsigned c = 0; c < LLVMGetVectorSize(LLVMTypeOf(vector)); c++)
        add_input(steps, step, (struct piece){vector, c * bits + within, step->piece.bits});
}

/* Of a piece that lies within one component. */
static void trace_component(struct steps *steps, struct step *step)
{
    struct ir *ir = &steps->unit->ir;
    LLVMValueRef inst = step->piece.value;
    LLVMOpcode opcode = ir_opcode(inst);
    if (op_of(inst) == OP_MADE) {
        trace_mark(steps, step);
    } else if (is_real_arithmetic(inst)) {
        trace_arithmetic(steps, step);
    } else if (opcode == LLVMSelect) {
        step->kind = STEP_CHOSEN;
        add_integer_piece(steps, step, component_of(ir, LLVMGetOperand(inst, 0), step->component));
        add_alike(steps, step, LLVMGetOperand(inst, 2));
        add_alike(steps, step, LLVMGetOperand(inst, 1));
    } else if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) {
        step->kind = STEP_PASSED;
        add_alike(steps, step, LLVMGetOperand(inst, 0));
        add_alike(steps, step, LLVMGetOperand(inst, 1));
    } else if (op_of(inst) == OP_SHUFFLE) {
        step->kind = STEP_SHUFFLED;
        add_integer(steps, step, LLVMGetOperand(inst, 1));
        add_alike(steps, step, LLVMGetOperand(inst, 0));
    } else if ((opcode == LLVMExtractElement || opcode == LLVMInsertElement) &&
               !LLVMIsAConstant(LLVMGetOperand(inst, ir_operand_count(inst) - 1))) {
        trace_element(steps, step);
    }
}

static struct step *trace(struct steps *steps, struct piece piece)
{
    const struct ir *ir = &steps->unit->ir;
    bool is_followed =
        piece.bits >= LEAST_REAL_BITS && flows_in_value(steps->flows, piece.value) & piece.bits;
    bool is_real = ir_real_bits(LLVMTypeOf(piece.value)) && LLVMIsAInstruction(piece.value);
    struct piece source = is_followed || is_real ? find_source(ir, piece) : piece;
    if (source.value != piece.value && fits(ir, source))
        return trace(steps, source);
    struct step *step = find(steps, piece);
    if (step)
        return step;
    step = create(steps, (struct step){.piece = piece,
                                       .kind = STEP_PLAIN,
                                       .next = map_get(&steps->by_value, piece.value)});
    map_put(&steps->by_value, piece.value, step);
    if (!is_followed && !(is_real && op_of(piece.value) == OP_LOAD))
        return step;
    struct access access;
    step->component = piece.offset / component_bits(ir, piece.value);
    if (LLVMIsAPHINode(piece.value)) {
        trace_phi(steps, step);
    } else if (access_read(piece.value, &access)) {
        step->kind = is_followed ? STEP_LOADED : STEP_PLAIN;
        step->detail = piece.offset / 8;
        add_integer(steps, step, access.handle);
        add_integer(steps, step, access.offset);
    } else if (component_bits(ir, piece.value) >= piece.bits) {
        trace_component(steps, step);
    }
    return step;
}

struct step *steps_trace(struct steps *steps, struct piece piece, LLVMValueRef user)
{
    struct step *step = trace(steps, piece);
    LLVMValueRef barrier = map_get(&steps->barriers, step->piece.value);
    if (!barrier || barrier == map_get(&steps->barriers, user) || step->size <= MAX_UNCUT_SIZE)
        return step;
    if (!step->cut) {
        step->cut = create(steps, (struct step){.piece = step->piece, .uncut = step});
        carry(steps, step->cut);
    }
    return step->cut;
}

struct steps steps_open(struct unit *unit, const struct cfg *cfg, const struct flows *flows)
{
    struct steps steps = {.unit = unit, .cfg = cfg, .flows = flows};
    for (int i = 0; i < cfg->count; i++) {
        LLVMValueRef barrier = NULL;
        for (LLVMValueRef inst = cfg_terminator(cfg, i); inst && cfg->blocks[i].depth;
             inst = LLVMGetPreviousInstruction(inst)) {
            barrier = op_of(inst) == OP_BARRIER ? inst : barrier;
            if (barrier)
                map_put(&steps.barriers, inst, barrier);
        }
    }
    return steps;
}

void steps_free(struct steps *steps)
{
    ARRAY_FOR_EACH(step, &steps->all) {
        ARRAY_FREE(&(*step)->inputs);
        free(*step);
    }
    ARRAY_FREE(&steps->all);
    ARRAY_FREE(&steps->carried);
    map_free(&steps->by_value);
    map_free(&steps->integers);
    map_free(&steps->edge_numbers);
    map_free(&steps->barriers);
}
