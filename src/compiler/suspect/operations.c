#include "compiler/suspect/operations.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

static const struct {
    LLVMOpcode opcode;
    const char *sign; /* NULL for a cast */
    enum number_kind from, to;
} operators[] = {
    {LLVMAdd, "+", NUMBER_SIGNED, NUMBER_SIGNED},
    {LLVMSub, "-", NUMBER_SIGNED, NUMBER_SIGNED},
    {LLVMMul, "*", NUMBER_SIGNED, NUMBER_SIGNED},
    {LLVMSDiv, "/", NUMBER_SIGNED, NUMBER_SIGNED},
    {LLVMSRem, "%", NUMBER_SIGNED, NUMBER_SIGNED},
    {LLVMUDiv, "/", NUMBER_UNSIGNED, NUMBER_UNSIGNED},
    {LLVMURem, "%", NUMBER_UNSIGNED, NUMBER_UNSIGNED},
    {LLVMFAdd, "+", NUMBER_REAL, NUMBER_REAL},
    {LLVMFSub, "-", NUMBER_REAL, NUMBER_REAL},
    {LLVMFMul, "*", NUMBER_REAL, NUMBER_REAL},
    {LLVMFDiv, "/", NUMBER_REAL, NUMBER_REAL},
    {LLVMFRem, "%", NUMBER_REAL, NUMBER_REAL},
    {LLVMFPTrunc, NULL, NUMBER_REAL, NUMBER_REAL},
    {LLVMFPToSI, NULL, NUMBER_REAL, NUMBER_SIGNED},
    {LLVMFPToUI, NULL, NUMBER_REAL, NUMBER_UNSIGNED},
    {LLVMSIToFP, NULL, NUMBER_SIGNED, NUMBER_REAL},
    {LLVMUIToFP, NULL, NUMBER_UNSIGNED, NUMBER_REAL},
};

/* Each component of their results depends on all of their operands'. */
static const char *const geometric[] = {"dot",       "cross",       "length",        "distance",
                                        "normalize", "fast_length", "fast_distance", "fast_normal"};

/* Its `bytes` are 0 unless it is one of OpenCL's numbers, or a vector of them. */
static struct note_type describe_type(LLVMTypeRef type, enum number_kind integer_kind)
{
    LLVMTypeRef scalar = ir_is_vector(type) ? LLVMGetElementType(type) : type;
    unsigned bits = ir_real_bits(type) ? ir_real_bits(type) : ir_int_bits(scalar);
    bool is_number = bits >= 8 && bits <= 64 && !(bits & (bits - 1));
    return (struct note_type){ir_real_bits(type) ? NUMBER_REAL : integer_kind,
                              is_number ? bits / 8 : 0,
                              ir_is_vector(type) ? LLVMGetVectorSize(type) : 1};
}

static bool read_types(LLVMValueRef inst, enum number_kind from, enum number_kind to,
                       struct operation *operation)
{
    struct note_operation *note = &operation->note;
    bool is_geometric = operation_has_prefix(operation, geometric, COUNT(geometric));
    unsigned numbers = 0;
    note->result = describe_type(LLVMTypeOf(inst), to);
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        struct note_type type = describe_type(LLVMTypeOf(operand), from);
        if (ir_is_pointer(operand))
            continue;
        if (!type.bytes || note->operand_count == NOTE_MAX_OPERANDS ||
            (!is_geometric && type.count != 1 && type.count != note->result.count))
            return false;
        type.count = is_geometric ? type.count : 1;
        numbers += type.count;
        operation->operands[note->operand_count] = operand;
        note->operands[note->operand_count++] = type;
    }
    return note->result.bytes && numbers && numbers <= NOTE_MAX_NUMBERS;
}

/* The name, and after it the parameters, of the built-in that `inst` calls; or NULL. */
static const char *find_builtin(const struct unit *unit, LLVMValueRef inst, size_t *length)
{
    const char *symbol = ir_callee_name(inst);
    char *name;
    if (!text_has_prefix(symbol, "_Z") || !unit_is_library(unit, LLVMGetCalledValue(inst)))
        return NULL;
    *length = strtoul(symbol + 2, &name, 10);
    return *length < strlen(name) ? name : NULL;
}

bool is_builtin_call(const struct unit *unit, LLVMValueRef inst, const char *prefix)
{
    size_t length;
    const char *name = find_builtin(unit, inst, &length);
    return name && text_has_prefix(name, prefix);
}

static void set_name(struct note_operation *note, enum notation notation, const char *name,
                     size_t length)
{
    note->notation = notation;
    memcpy(note->name, name, MIN(length, sizeof note->name - 1));
}

static bool read_builtin(LLVMValueRef call, const char *name, size_t length,
                         struct operation *operation)
{
    const char *first = name + length;
    if (text_has_prefix(first, "Dv"))
        first += strspn(first, "Dv0123456789_");
    enum number_kind from = *first && strchr("htjm", *first) ? NUMBER_UNSIGNED : NUMBER_SIGNED;
    enum number_kind to = !text_has_prefix(name, "convert_")   ? from
                          : text_has_prefix(name, "convert_u") ? NUMBER_UNSIGNED
                                                               : NUMBER_SIGNED;
    set_name(&operation->note, NOTATION_CALL, name, length);
    return read_types(call, from, to, operation);
}

bool operation_read(const struct unit *unit, LLVMValueRef inst, struct operation *operation)
{
    *operation = (struct operation){0};
    size_t length;
    const char *name = find_builtin(unit, inst, &length);
    if (name)
        return read_builtin(inst, name, length, operation);
    if (LLVMIsAIntrinsicInst(inst)) {
        bool is_fused = ir_is_intrinsic(inst, "llvm.fma") || ir_is_intrinsic(inst, "llvm.fmuladd");
        name = ir_callee_name(inst) + strlen("llvm.");
        set_name(&operation->note, is_fused ? NOTATION_FUSED : NOTATION_CALL, name,
                 strcspn(name, "."));
        return read_types(inst, NUMBER_SIGNED, NUMBER_SIGNED, operation);
    }
    for (size_t i = 0; i < COUNT(operators); i++)
        if (operators[i].opcode == ir_opcode(inst)) {
            const char *sign = operators[i].sign;
            set_name(&operation->note, sign ? NOTATION_OPERATOR : NOTATION_CAST, sign ? sign : "",
                     sign != NULL);
            return read_types(inst, operators[i].from, operators[i].to, operation);
        }
    return false;
}

bool operation_has_prefix(const struct operation *operation, const char *const *prefixes,
                          size_t count)
{
    return text_has_any_prefix(operation->note.name, prefixes, count);
}

bool operation_can_overflow(const struct note_operation *conversion)
{
    struct note_type from = conversion->operands[0], to = conversion->result;
    return from.kind == NUMBER_REAL ? from.bytes > to.bytes : to.bytes == 2 && from.bytes >= 2;
}

uint32_t notes_add(struct unit *unit, const void *record, size_t size_bytes)
{
    size_t offset = unit->notes.length;
    if (size_bytes)
        text_append(&unit->notes, record, size_bytes);
    return (uint32_t)offset;
}

struct note_operation operation_at_site(const struct unit *unit, unsigned site)
{
    struct note_operation note;
    memcpy(&note, unit->notes.bytes + unit->sites.items[site].detail, sizeof note);
    return note;
}

LLVMValueRef operation_mark(struct unit *unit, LLVMValueRef inst, const struct operation *operation)
{
    struct ir *ir = &unit->ir;
    const struct note_operation *note = &operation->note;
    LLVMValueRef args[MADE_OPERANDS + NOTE_MAX_OPERANDS] = {
        [MADE_RESULT] = LLVMConstNull(LLVMTypeOf(inst)),
        [MADE_SITE] = ir_i32(ir, notes_add(unit, note, sizeof *note))};
    memcpy((void *)(args + MADE_OPERANDS), (const void *)operation->operands,
           sizeof operation->operands);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(inst));
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(inst));
    LLVMValueRef mark = op_build_variadic(unit, OP_MADE, LLVMTypeOf(inst), args,
                                          MADE_OPERANDS + note->operand_count);
    LLVMReplaceAllUsesWith(inst, mark);
    LLVMSetOperand(mark, MADE_RESULT, inst);
    return mark;
}

void notice_build(struct unit *unit, unsigned site, unsigned mute, LLVMValueRef may_be_due,
                  LLVMValueRef is_due, const value_list *values)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef first[NOTICE_VALUES] = {ir_i32(ir, site), ir_i64(ir, 1), ir_i32(ir, 0),
                                         ir_i32(ir, mute), may_be_due,    is_due};
    OWNED value_list args = {0};
    for (size_t i = 0; i < NOTICE_VALUES + values->count; i++)
        ARRAY_PUSH(&args, i < NOTICE_VALUES ? first[i] : values->items[i - NOTICE_VALUES]);
    op_build_variadic(unit, OP_NOTICE, ir->none, args.items, (unsigned)args.count);
}
