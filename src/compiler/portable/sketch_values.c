/* The sketch's steps for the values that its claims and branches depend on. Whatever has no step of
 * its own, such as a load, is an unknown value. */
#include <string.h>

#include "base/alloc.h"
#include "compiler/portable/sketcher.h"
#include "compiler/portable/vendor.h"

struct rule {
    enum sketch_op op;
    bool is_signed;
};

static const struct rule instructions[] = {
    [LLVMAdd] = {SKETCH_ADD, false},          [LLVMSub] = {SKETCH_SUB, false},
    [LLVMMul] = {SKETCH_MUL, false},          [LLVMUDiv] = {SKETCH_DIVIDE, false},
    [LLVMSDiv] = {SKETCH_DIVIDE, true},       [LLVMURem] = {SKETCH_REMAINDER, false},
    [LLVMSRem] = {SKETCH_REMAINDER, true},    [LLVMShl] = {SKETCH_SHIFT_LEFT, false},
    [LLVMLShr] = {SKETCH_SHIFT_RIGHT, false}, [LLVMAShr] = {SKETCH_SHIFT_RIGHT, true},
    [LLVMAnd] = {SKETCH_AND, false},          [LLVMOr] = {SKETCH_OR, false},
    [LLVMXor] = {SKETCH_XOR, false},          [LLVMTrunc] = {SKETCH_RESIZE, false},
    [LLVMZExt] = {SKETCH_RESIZE, false},      [LLVMSExt] = {SKETCH_RESIZE, true},
};

static const struct {
    const char *name;
    struct rule rule;
} intrinsics[] = {
    {"llvm.smin", {SKETCH_MIN, true}}, {"llvm.umin", {SKETCH_MIN, false}},
    {"llvm.smax", {SKETCH_MAX, true}}, {"llvm.umax", {SKETCH_MAX, false}},
    {"llvm.abs", {SKETCH_ABS, true}},
};

/* 0 for any but an integer that a slot can hold. */
static unsigned bits_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned bits = ir_int_bits(ir_is_vector(type) ? LLVMGetElementType(type) : type);
    return bits <= 64 ? bits : 0;
}

uint32_t sketcher_add_slot(struct sketcher *sketcher)
{
    return sketcher->sketch->counts.slots++;
}

/* Equal ones share a slot, since all calls of get_global_id(0) are one number. */
static uint32_t add_given(struct sketcher *sketcher, enum sketch_op op, unsigned bits,
                          int64_t number)
{
    ARRAY_FOR_EACH(given, &sketcher->givens)
        if (given->op == op && given->bits == bits && given->number == number &&
            op != SKETCH_UNKNOWN)
            return given->result;
    uint32_t slot = sketcher_add_slot(sketcher);
    ARRAY_PUSH(
        &sketcher->givens,
        (struct sketch_step){.op = op, .bits = (uint16_t)bits, .result = slot, .number = number});
    return slot;
}

uint32_t sketcher_constant(struct sketcher *sketcher, unsigned bits, int64_t number)
{
    return add_given(sketcher, SKETCH_CONSTANT, bits, number);
}

uint32_t sketcher_input(struct sketcher *sketcher, unsigned bits, struct sketch_input input)
{
    struct sketch *sketch = sketcher->sketch;
    size_t number = 0;
    while (number < sketch->inputs.count &&
           memcmp(&sketch->inputs.items[number], &input, sizeof input) != 0)
        number++;
    if (number == sketch->inputs.count)
        ARRAY_PUSH(&sketch->inputs, input);
    return add_given(sketcher, SKETCH_INPUT, bits, (int64_t)number);
}

/* Steps to the scalar that this one is a plain copy of. False if there is none. */
static bool step_to_original(struct scalar *scalar)
{
    LLVMValueRef inst = scalar->value;
    LLVMOpcode opcode = LLVMIsAInstruction(inst) ? ir_opcode(inst) : 0;
    int64_t index;
    if (opcode == LLVMFreeze || op_of(inst) == OP_OPAQUE) {
        scalar->value = LLVMGetOperand(inst, 0);
        return true;
    }
    if (opcode != LLVMShuffleVector && opcode != LLVMExtractElement && opcode != LLVMInsertElement)
        return false;
    unsigned count = leaf_count(LLVMTypeOf(LLVMGetOperand(inst, 0)));
    if (opcode == LLVMShuffleVector) {
        unsigned chosen = (unsigned)MAX(LLVMGetMaskValue(inst, scalar->component), 0);
        *scalar = (struct scalar){LLVMGetOperand(inst, chosen / count), chosen % count};
        return true;
    }
    if (!ir_is_constant_int(LLVMGetOperand(inst, ir_operand_count(inst) - 1), &index) ||
        (uint64_t)index >= count)
        return false;
    if (opcode == LLVMExtractElement)
        *scalar = (struct scalar){LLVMGetOperand(inst, 0), (unsigned)index};
    else if (index == scalar->component)
        *scalar = (struct scalar){LLVMGetOperand(inst, 1), 0};
    else
        scalar->value = LLVMGetOperand(inst, 0);
    return true;
}

static uint32_t find_argument(struct sketcher *sketcher, struct scalar scalar)
{
    const struct unit *unit = sketcher->unit;
    unsigned bits = bits_of(scalar.value);
    for (unsigned i = 0; bits % 8 == 0 && i < unit->info->arg_count; i++) {
        const struct object *object = &unit->objects.items[OBJECT_FIRST_ARG + i];
        if (unit->info->args[i].arg_class == ARG_VALUE && object->size_bytes &&
            object->offset == op_constant(scalar.value, 0))
            return sketcher_input(
                sketcher, bits,
                (struct sketch_input){SOURCE_VALUE, i, scalar.component * bits / 8});
    }
    return 0;
}

/* The slot for what the launch alone decides, or 0. */
static uint32_t find_given(struct sketcher *sketcher, struct scalar scalar)
{
    LLVMValueRef value = scalar.value;
    unsigned bits = bits_of(value), dimension;
    struct signature signature;
    if (!LLVMIsAInstruction(value)) {
        int64_t number = 0;
        if (ir_is_vector(LLVMTypeOf(value)))
            value = LLVMGetAggregateElement(value, scalar.component);
        bool is_known = value && ir_is_constant_int(value, &number);
        return add_given(sketcher, is_known ? SKETCH_CONSTANT : SKETCH_UNKNOWN, bits, number);
    }
    if (op_of(value) == OP_QUERY && op_constant(value, 0) <= QUERY_WORK_DIM)
        return add_given(sketcher, SKETCH_QUERY, bits,
                         (int64_t)(3 * op_constant(value, 0) + op_constant(value, 1)));
    if (op_of(value) == OP_ARG)
        return find_argument(sketcher, scalar);
    if (!vendor_read_call(value, &signature) ||
        !image_read_extent_query(&signature, scalar.component, &dimension) ||
        !LLVMIsAConstantInt(LLVMGetOperand(value, 0)) || op_constant(value, 0) < VENDOR_TOKEN)
        return 0;
    uint32_t arg = (uint32_t)(op_constant(value, 0) - VENDOR_TOKEN);
    return sketcher_input(sketcher, bits, (struct sketch_input){SOURCE_EXTENT, arg, dimension});
}

uint32_t sketcher_slot(struct sketcher *sketcher, LLVMValueRef value, unsigned component)
{
    struct scalar scalar = {value, ir_is_vector(LLVMTypeOf(value)) ? component : 0};
    while (step_to_original(&scalar))
        continue;
    uint32_t *slots = map_get(&sketcher->slots, scalar.value);
    if (!slots) {
        slots = alloc_array(leaf_count(LLVMTypeOf(scalar.value)), sizeof *slots);
        map_put(&sketcher->slots, scalar.value, slots);
    }
    if (!slots[scalar.component] && !(slots[scalar.component] = find_given(sketcher, scalar))) {
        slots[scalar.component] = sketcher_add_slot(sketcher);
        ARRAY_PUSH(&sketcher->open, scalar);
    }
    return slots[scalar.component];
}

uint32_t sketcher_add_step(struct sketcher *sketcher, LLVMValueRef inst, struct sketch_step step)
{
    if (!map_get(&sketcher->steps, inst))
        map_put(&sketcher->steps, inst, alloc_zeroed(sizeof(step_list)));
    step_list *steps = map_get(&sketcher->steps, inst);
    ARRAY_PUSH(steps, step);
    return step.result;
}

uint32_t sketcher_combine(struct sketcher *sketcher, LLVMValueRef inst, enum sketch_op op,
                          unsigned bits, uint32_t a, uint32_t b)
{
    return sketcher_add_step(sketcher, inst,
                             (struct sketch_step){.op = op,
                                                  .bits = (uint16_t)bits,
                                                  .result = sketcher_add_slot(sketcher),
                                                  .a = a,
                                                  .b = b});
}

static uint32_t operand_slot(struct sketcher *sketcher, struct scalar scalar, unsigned operand)
{
    return sketcher_slot(sketcher, LLVMGetOperand(scalar.value, operand), scalar.component);
}

/* Gives the step its first one or two operands. */
static void apply_rule(struct sketcher *sketcher, struct scalar scalar, struct rule rule,
                       struct sketch_step *step)
{
    if (rule.op == SKETCH_UNKNOWN || !bits_of(LLVMGetOperand(scalar.value, 0)))
        return;
    step->op = rule.op;
    step->is_signed = rule.is_signed;
    step->a = operand_slot(sketcher, scalar, 0);
    if (rule.op != SKETCH_RESIZE && rule.op != SKETCH_ABS)
        step->b = operand_slot(sketcher, scalar, 1);
}

/* LLVM writes `a && b` and `a || b` as selects. */
static void describe_select(struct sketcher *sketcher, struct scalar scalar,
                            struct sketch_step *step)
{
    LLVMValueRef yes = LLVMGetOperand(scalar.value, 1), no = LLVMGetOperand(scalar.value, 2);
    uint32_t condition = operand_slot(sketcher, scalar, 0);
    bool is_and = step->bits == 1 && LLVMIsNull(no);
    bool is_or = step->bits == 1 && yes == LLVMConstAllOnes(LLVMTypeOf(yes));
    step->op = is_and ? SKETCH_AND : is_or ? SKETCH_OR : SKETCH_SELECT;
    step->a = is_or ? condition : operand_slot(sketcher, scalar, 1);
    step->b = is_and ? condition : operand_slot(sketcher, scalar, 2);
    step->c = condition;
}

/* Makes the step compute something more from its own result and `b`. */
static void follow_with(struct sketcher *sketcher, LLVMValueRef inst, enum sketch_op op, uint32_t b,
                        struct sketch_step *step)
{
    struct sketch_step first = *step;
    first.result = sketcher_add_slot(sketcher);
    step->a = sketcher_add_step(sketcher, inst, first);
    step->op = op;
    step->b = b;
}

/* A saturating conversion to a narrower integer clamps first. */
static void describe_conversion(struct sketcher *sketcher, struct scalar scalar,
                                const struct signature *signature, struct sketch_step *step)
{
    unsigned from = bits_of(LLVMGetOperand(scalar.value, 0)), to = step->bits;
    bool is_from_signed = signature->parameters[0].type[0] != 'u';
    bool is_to_signed = !text_has_prefix(signature->name, "convert_u");
    if (!strstr(signature->name, "_sat")) {
        apply_rule(sketcher, scalar, (struct rule){SKETCH_RESIZE, is_from_signed}, step);
    } else if (is_from_signed && from > to) {
        int64_t highest = (INT64_C(1) << (to - is_to_signed)) - 1;
        *step = (struct sketch_step){.op = SKETCH_MIN,
                                     .bits = (uint16_t)from,
                                     .is_signed = true,
                                     .result = step->result,
                                     .a = operand_slot(sketcher, scalar, 0),
                                     .b = sketcher_constant(sketcher, from, highest)};
        follow_with(sketcher, scalar.value, SKETCH_MAX,
                    sketcher_constant(sketcher, from, is_to_signed ? -highest - 1 : 0), step);
        follow_with(sketcher, scalar.value, SKETCH_RESIZE, 0, step);
        step->bits = (uint16_t)to;
    }
}

static void describe_builtin(struct sketcher *sketcher, struct scalar scalar,
                             const struct signature *signature, struct sketch_step *step)
{
    const char *name = signature->name;
    if (!signature->count || !bits_of(LLVMGetOperand(scalar.value, 0)))
        return;
    bool is_signed = signature->parameters[0].type[0] != 'u';
    if (!strcmp(name, "mul24") || !strcmp(name, "mad24"))
        apply_rule(sketcher, scalar, (struct rule){SKETCH_MUL24, is_signed}, step);
    if (!strcmp(name, "mad24"))
        follow_with(sketcher, scalar.value, SKETCH_ADD, operand_slot(sketcher, scalar, 2), step);
    if (!strcmp(name, "abs"))
        apply_rule(sketcher, scalar, (struct rule){is_signed ? SKETCH_ABS : SKETCH_RESIZE, false},
                   step);
    if (text_has_prefix(name, "convert_"))
        describe_conversion(sketcher, scalar, signature, step);
}

static struct rule rule_of(LLVMValueRef inst)
{
    size_t opcode = op_of(inst) == OP_DIVIDE ? op_constant(inst, 2) : ir_opcode(inst);
    if (ir_is_sum(inst))
        return instructions[LLVMAdd];
    for (size_t i = 0; i < COUNT(intrinsics); i++)
        if (ir_is_intrinsic(inst, intrinsics[i].name))
            return intrinsics[i].rule;
    return opcode < COUNT(instructions) ? instructions[opcode] : (struct rule){0};
}

void sketcher_describe(struct sketcher *sketcher, struct scalar scalar)
{
    LLVMValueRef inst = scalar.value;
    struct sketch_step step = {.bits = (uint16_t)bits_of(inst),
                               .result = sketcher_slot(sketcher, inst, scalar.component)};
    struct signature signature;
    if (LLVMIsASelectInst(inst)) {
        describe_select(sketcher, scalar, &step);
    } else if (LLVMIsAICmpInst(inst)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(inst);
        apply_rule(sketcher, scalar, (struct rule){SKETCH_COMPARE, predicate >= LLVMIntSGT}, &step);
        step.number = orders_of_predicate(predicate);
    } else if (ir_is_intrinsic(inst, "llvm.usub.sat")) {
        apply_rule(sketcher, scalar, (struct rule){SKETCH_MAX, false}, &step);
        follow_with(sketcher, inst, SKETCH_SUB, step.b, &step);
    } else if (vendor_read_call(inst, &signature)) {
        describe_builtin(sketcher, scalar, &signature, &step);
    } else {
        apply_rule(sketcher, scalar, rule_of(inst), &step);
    }
    sketcher_add_step(sketcher, inst, step);
}
