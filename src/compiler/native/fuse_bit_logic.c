/* Makes one instruction of each expression of ands, ors and xors that has at most three inputs,
 * such as the majority in a hash. LLVM finds those of two operations only. Expressions with
 * constants are left to it, since it reasons from the bits that they clear. Needs: plain
 * instructions, and a target with ternary logic. */
#include "compiler/native/passes.h"
#include "compiler/target/target.h"

enum {
    INPUTS = 3,
    MIN_OPERATIONS = 3,
    MAX_OPERATIONS = 7,
    MIN_BYTES = 16, /* of the smallest vector register */
    WORD_BYTES = 4,
};

/* An expression: some operations, each the only user of the next, and the values that they read. */
struct cone {
    unsigned operation_count, input_count;
    LLVMValueRef operations[MAX_OPERATIONS], inputs[MAX_OPERATIONS + 1];
};

static bool is_all_ones(LLVMValueRef value)
{
    return value == LLVMConstAllOnes(LLVMTypeOf(value));
}

static bool is_logic(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (LLVMIsConstant(LLVMGetOperand(value, i)) && !is_all_ones(LLVMGetOperand(value, i)))
            return false;
    return true;
}

/* Narrower elements would share a word, and a vector's padding would then spoil its neighbours. */
static bool fills_registers(const struct ir *ir, LLVMTypeRef type)
{
    if (!ir_is_vector(type) || ir_int_bits(LLVMGetElementType(type)) < 8 * WORD_BYTES)
        return false;
    uint64_t bytes = ir_store_bytes(ir, type);
    return bytes >= MIN_BYTES && !(bytes & (bytes - 1)) &&
           8 * bytes == (uint64_t)LLVMGetVectorSize(type) * ir_int_bits(LLVMGetElementType(type));
}

static unsigned find_input(const struct cone *cone, LLVMValueRef value)
{
    unsigned i = 0;
    while (i < cone->input_count && cone->inputs[i] != value)
        i++;
    return i;
}

static struct cone take_in(struct cone cone, unsigned input)
{
    LLVMValueRef operation = cone.inputs[input];
    cone.operations[cone.operation_count++] = operation;
    for (cone.input_count--; input < cone.input_count; input++)
        cone.inputs[input] = cone.inputs[input + 1];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(operation, i);
        if (!is_all_ones(operand) && find_input(&cone, operand) == cone.input_count)
            cone.inputs[cone.input_count++] = operand;
    }
    return cone;
}

/* Tries each way to take in the inputs from `first` on. */
static void find_largest(struct cone cone, unsigned first, struct cone *best)
{
    if (cone.input_count <= INPUTS && cone.operation_count > best->operation_count)
        *best = cone;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(cone.operations[0]);
    for (unsigned i = first; i < MIN(cone.input_count, INPUTS + 1); i++)
        if (cone.operation_count < MAX_OPERATIONS && is_logic(cone.inputs[i]) &&
            ir_has_one_use(cone.inputs[i]) && LLVMGetInstructionParent(cone.inputs[i]) == block)
            find_largest(take_in(cone, i), i, best);
}

/* Bit 4a + 2b + c of the result is the value's bit where those of the inputs are a, b and c. */
static uint8_t truth_table(const struct cone *cone, LLVMValueRef value)
{
    static const uint8_t of_inputs[INPUTS] = {0xf0, 0xcc, 0xaa};
    if (is_all_ones(value))
        return UINT8_MAX;
    if (find_input(cone, value) < cone->input_count)
        return of_inputs[find_input(cone, value)];
    uint8_t left = truth_table(cone, LLVMGetOperand(value, 0)),
            right = truth_table(cone, LLVMGetOperand(value, 1));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAnd ? left & right : opcode == LLVMOr ? left | right : left ^ right;
}

static LLVMValueRef shuffle_from(struct ir *ir, LLVMValueRef one, LLVMValueRef other,
                                 unsigned first, unsigned count)
{
    OWNED value_list indices = {0};
    for (unsigned i = 0; i < count; i++)
        ARRAY_PUSH(&indices, ir_i32(ir, first + i));
    return LLVMBuildShuffleVector(ir->builder, one, other, LLVMConstVector(indices.items, count),
                                  "");
}

/* For `count` words of the inputs, from `first` on. */
static LLVMValueRef build_words(struct unit *unit, const LLVMValueRef *inputs, uint8_t table,
                                unsigned first, unsigned count)
{
    struct ir *ir = &unit->ir;
    if (count > unit->target->lanes) {
        LLVMValueRef low = build_words(unit, inputs, table, first, count / 2),
                     high = build_words(unit, inputs, table, first + count / 2, count / 2);
        return shuffle_from(ir, low, high, 0, count);
    }
    LLVMValueRef args[INPUTS + 1] = {[INPUTS] = ir_i32(ir, table)};
    for (unsigned i = 0; i < INPUTS; i++)
        args[i] = shuffle_from(ir, inputs[i], inputs[i], first, count);
    OWNED char *name = text_format("%s.%u", unit->target->ternary_logic, 8 * WORD_BYTES * count);
    return ir_call(ir, ir_declare_intrinsic(ir, name, NULL, 0), args, COUNT(args));
}

static void fuse(struct unit *unit, const struct cone *cone)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef root = cone->operations[0], inputs[INPUTS];
    unsigned count = (unsigned)(ir_store_bytes(ir, LLVMTypeOf(root)) / WORD_BYTES);
    ir_before(ir, root);
    for (unsigned i = 0; i < INPUTS; i++)
        inputs[i] = LLVMBuildBitCast(ir->builder, cone->inputs[i % cone->input_count],
                                     LLVMVectorType(ir->i32, count), "");
    LLVMValueRef words = build_words(unit, inputs, truth_table(cone, root), 0, count);
    LLVMReplaceAllUsesWith(root, LLVMBuildBitCast(ir->builder, words, LLVMTypeOf(root), ""));
}

/* From the end up, so that an expression is met at its last operation. */
static void fuse_in(struct unit *unit, LLVMBasicBlockRef block)
{
    for (LLVMValueRef inst = LLVMGetLastInstruction(block), before; inst; inst = before) {
        before = LLVMGetPreviousInstruction(inst);
        if (!is_logic(inst) || !fills_registers(&unit->ir, LLVMTypeOf(inst)))
            continue;
        struct cone best = {0};
        if (LLVMGetFirstUse(inst))
            find_largest(take_in((struct cone){.input_count = 1, .inputs = {inst}}, 0), 0, &best);
        if (best.operation_count >= MIN_OPERATIONS && best.input_count)
            fuse(unit, &best);
        if (!LLVMGetFirstUse(inst))
            LLVMInstructionEraseFromParent(inst);
    }
}

void pass_fuse_bit_logic(struct unit *unit)
{
    if (!unit->target->ternary_logic)
        return;
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        FOR_EACH_BLOCK(block, fn)
            fuse_in(unit, block);
}
