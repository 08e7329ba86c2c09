/* Calls: the compiler's own operations, and the built-ins that stay the vendor's. */
#include <inttypes.h>
#include <string.h>

#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"

static const char *spell_range(const struct writer *writer, enum portable_range what, unsigned dim)
{
    return text_format("launch.word[%u]", portable_range_word(writer->unit->info->arg_count,
                                                              writer->flags, what, dim));
}

void write_place_in_launch(struct writer *writer)
{
    if (!(writer->flags & PORTABLE_SLICED))
        return;
    const char *type = unit_has(writer->unit, VARIANT_NARROW_IDS) ? "uint" : "ulong";
    for (unsigned dim = 0; dim < 3; dim++)
        writer_line(writer, "%s group%u = %s + get_group_id(%u), groups%u = %s;", type, dim,
                    spell_range(writer, RANGE_FIRST_GROUP, dim), dim, dim,
                    spell_range(writer, RANGE_GROUPS, dim));
    writer_line(writer,
                "if (group0 >= groups0) { group1 += group0 / groups0; group0 %%= groups0; }");
    writer_line(writer,
                "if (group1 >= groups1) { group2 += group1 / groups1; group1 %%= groups1; }");
}

static const char *spell_query(const struct writer *writer, enum query what, unsigned dim)
{
    static const struct {
        const char *function;
        enum portable_range range; /* RANGE_COUNT if the launch has no word for it */
    } queries[] = {
        [QUERY_GLOBAL_ID] = {"get_global_id", RANGE_COUNT},
        [QUERY_LOCAL_ID] = {"get_local_id", RANGE_COUNT},
        [QUERY_GROUP_ID] = {"get_group_id", RANGE_COUNT},
        [QUERY_GLOBAL_SIZE] = {"get_global_size", RANGE_SIZE},
        [QUERY_LOCAL_SIZE] = {"get_local_size", RANGE_COUNT},
        [QUERY_ENQUEUED_LOCAL_SIZE] = {"get_enqueued_local_size", RANGE_COUNT},
        [QUERY_GROUP_COUNT] = {"get_num_groups", RANGE_GROUPS},
        [QUERY_GLOBAL_OFFSET] = {"get_global_offset", RANGE_OFFSET},
    };
    if (what >= COUNT(queries))
        return "get_work_dim()";
    const char *own = text_format("%s(%u)", queries[what].function, dim);
    if (!(writer->flags & PORTABLE_SLICED))
        return own;
    if (what == QUERY_GROUP_ID)
        return text_format("group%u", dim);
    if (what == QUERY_GLOBAL_ID)
        return text_format("(group%u * get_local_size(%u) + get_local_id(%u) + %s)", dim, dim, dim,
                           spell_range(writer, RANGE_OFFSET, dim));
    return queries[what].range == RANGE_COUNT ? own : spell_range(writer, queries[what].range, dim);
}

/* In a slice of a launch it is worked out afresh, since the ids from the kernel's start would
 * otherwise stay in registers to its end. */
const char *writer_linear_id(const struct writer *writer)
{
    const char *id = "0ul";
    if (!(writer->flags & PORTABLE_SLICED)) {
        for (unsigned dim = 3; dim-- > 0;)
            id = text_format(
                "(%s * get_global_size(%u) + get_global_id(%u) - get_global_offset(%u))", id, dim,
                dim, dim);
        return id;
    }
    for (unsigned dim = 3; dim-- > 0;)
        id = text_format("(%s * %s + %s + get_group_id(%u))", id,
                         spell_range(writer, RANGE_GROUPS, dim),
                         spell_range(writer, RANGE_FIRST_GROUP, dim), dim);
    for (unsigned dim = 3; dim-- > 0;)
        id = text_format("(%s * get_local_size(%u) + get_local_id(%u))", id, dim, dim);
    return id;
}

static void write_argument(struct writer *writer, LLVMValueRef call)
{
    const struct unit *unit = writer->unit;
    for (unsigned i = OBJECT_FIRST_ARG; i <= unit->info->arg_count; i++)
        if (unit->objects.items[i].home == HOME_VALUES &&
            unit->objects.items[i].offset == op_constant(call, 0) &&
            unit->objects.items[i].size_bytes)
            whole_assign(writer, call, 0, LLVMTypeOf(call), text_format("a%u", i));
}

static bool write_operation(struct writer *writer, LLVMValueRef call)
{
    static const char *const macros[OP_COUNT] = {
        [OP_ADDRESS] = "ADDRESS", [OP_FIND] = "FIND", [OP_SPACE] = "SPACE"};
    enum op op = op_of(call);
    writer->uses_addresses |= op == OP_ADDRESS || op == OP_FIND;
    if (op_is_access(op))
        write_access(writer, call);
    else if (op == OP_MISUSE)
        write_misuse(writer, call);
    else if (op == OP_ARG)
        write_argument(writer, call);
    else if (op == OP_QUERY && op_constant(call, 0) <= QUERY_WORK_DIM)
        leaf_assign(
            writer, call, 0,
            spell_query(writer, (enum query)op_constant(call, 0), (unsigned)op_constant(call, 1)));
    else if (op == OP_UNSET)
        for (unsigned i = 0; i < leaf_count(LLVMTypeOf(call)); i++)
            leaf_assign(writer, call, i, "0");
    else if (op == OP_BARRIER)
        writer_line(writer, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    else if (macros[op])
        leaf_assign(writer, call, 0,
                    text_format("%s(%s)", macros[op], leaf_of(writer, LLVMGetOperand(call, 0), 0)));
    else
        return false;
    return true;
}

/* Drivers give these names different values. The bits are Clang's. */
static const char *spell_sampler(struct writer *writer, uint64_t bits)
{
    static const char *const modes[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT",
                                        "MIRRORED_REPEAT"};
    const char *name = text_format("sampler%" PRIu64, bits);
    if (!strstr(text_string(&writer->types), text_format(" %s ", name)))
        text_printf(&writer->types,
                    "constant sampler_t %s = CLK_NORMALIZED_COORDS_%s | CLK_ADDRESS_%s | "
                    "CLK_FILTER_%s;\n",
                    name, bits & 1 ? "TRUE" : "FALSE", modes[(bits >> 1 & 7) % COUNT(modes)],
                    bits & 0x20 ? "LINEAR" : "NEAREST");
    return name;
}

static const char *spell_token(struct writer *writer, LLVMValueRef token)
{
    if (!LLVMIsAConstantInt(token)) {
        writer_refuse(writer, "it chooses between images or samplers as it runs");
        return "0";
    }
    uint64_t number = LLVMConstIntGetZExtValue(token);
    return number < VENDOR_TOKEN
               ? spell_sampler(writer, number)
               : text_format("a%" PRIu64, number - VENDOR_TOKEN + OBJECT_FIRST_ARG);
}

static const char *spell_type(const struct parameter *parameter)
{
    return parameter->width > 1 ? text_format("%s%u", parameter->type, parameter->width)
                                : parameter->type;
}

/* Declares `second` on the way, if the function has a second result. For `place` see
 * write_image_check(). */
static const char *spell_call(struct writer *writer, LLVMValueRef call,
                              const struct signature *signature, unsigned place)
{
    struct text text = {0};
    text_printf(&text, "%s(", signature->name);
    for (unsigned i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        LLVMValueRef operand = LLVMGetOperand(call, i);
        text_puts(&text, i ? ", " : "");
        if (ir_is_pointer(operand)) {
            writer_refuse(writer, text_format("it calls %s with a pointer", signature->name));
        } else if (i == 0 && vendor_is_atomic(signature)) {
            text_puts(&text, "p");
        } else if (place && i == place) {
            text_puts(&text, "place");
        } else if (parameter->is_pointer) {
            writer_line(writer, "%s second = %s;", spell_type(parameter),
                        whole_of(writer, operand, parameter->type));
            text_puts(&text, "&second");
        } else if (parameter->sort == SORT_IMAGE || parameter->sort == SORT_SAMPLER) {
            text_puts(&text, spell_token(writer, operand));
        } else {
            text_puts(&text, whole_of(writer, operand, parameter->type));
        }
    }
    text_puts(&text, ")");
    return text_take(&text);
}

static const char *result_type_name(struct writer *writer, LLVMTypeRef type)
{
    const char *name = whole_type_name(writer, type);
    return name ? name : "bool";
}

static const char *as_leaves(struct writer *writer, LLVMTypeRef type, const char *expression)
{
    bool is_reinterpreted = ir_is_vector(type) || LLVMGetTypeKind(type) == LLVMHalfTypeKind;
    return is_reinterpreted ? text_format("as_%s(%s)", result_type_name(writer, type), expression)
                            : expression;
}

static const char *atomic_pointee(const struct signature *signature)
{
    if (strstr(signature->name, "atomic_flag"))
        return "atomic_flag";
    const struct parameter *object = &signature->parameters[0];
    return text_format("%s%s", object->is_atomic ? "atomic_" : "", object->type);
}

static void write_builtin(struct writer *writer, LLVMValueRef call,
                          const struct signature *signature)
{
    LLVMTypeRef type = LLVMTypeOf(call), second = NULL;
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        second = LLVMStructGetTypeAtIndex(type, 1);
        type = LLVMStructGetTypeAtIndex(type, 0);
    }
    writer_line(writer, "{");
    unsigned place = write_image_check(writer, call, signature);
    const char *statement = spell_call(writer, call, signature, place);
    if (leaf_count(type)) {
        writer_line(writer, "%s first = 0;", result_type_name(writer, type));
        statement = text_format("first = %s", as_leaves(writer, type, statement));
    }
    if (vendor_is_atomic(signature))
        write_atomic(writer, LLVMGetOperand(call, 0), atomic_pointee(signature), statement);
    else
        writer_line(writer, "%s%s;", place ? "if (ok) " : "", statement);
    whole_assign(writer, call, 0, type, "first");
    if (second)
        whole_assign(writer, call, leaf_count(type), second, as_leaves(writer, second, "second"));
    writer_line(writer, "}");
}

static const char *spell_string(LLVMValueRef variable)
{
    LLVMValueRef initialiser = LLVMGetInitializer(variable);
    size_t length = 0;
    const char *bytes = LLVMIsNull(initialiser) ? "" : LLVMGetAsString(initialiser, &length);
    struct text literal = {0};
    text_puts(&literal, "\"");
    for (size_t i = 0; i < length && bytes[i]; i++)
        if (bytes[i] < ' ' || bytes[i] > '~' || strchr("\"\\?", bytes[i]))
            text_printf(&literal, "\\%03o", (unsigned char)bytes[i]);
        else
            text_append(&literal, &bytes[i], 1);
    text_puts(&literal, "\"");
    return text_take(&literal);
}

static const char *spell_literal(const struct writer *writer, LLVMValueRef operand)
{
    int64_t token;
    if (ir_opcode(operand) != LLVMIntToPtr ||
        !ir_is_constant_int(LLVMGetOperand(operand, 0), &token) ||
        (uint64_t)token - VENDOR_TOKEN >= writer->unit->printed_strings.count)
        return NULL;
    return spell_string(writer->unit->printed_strings.items[(uint64_t)token - VENDOR_TOKEN]);
}

/* The letter that ends the next conversion, or 0. `*format` is left after it. */
static char take_conversion(const char **format)
{
    for (const char *at; (at = strchr(*format, '%'));) {
        at += 1 + strcspn(at + 1, "%aAcdeEfFgGiopsuxX");
        *format = at + (*at != '\0');
        if (*at != '%')
            return *at;
    }
    return 0;
}

static const char *spell_printed(struct writer *writer, LLVMValueRef operand, char conversion)
{
    LLVMTypeRef leaf = leaf_type(LLVMTypeOf(operand), 0);
    if (!ir_is_pointer(operand))
        return whole_of(writer, operand,
                        LLVMGetTypeKind(leaf) == LLVMHalfTypeKind ? "half"
                                                                  : leaf_type_name(writer, leaf));
    const char *literal = spell_literal(writer, operand);
    if (literal)
        return literal;
    if (conversion == 'p' && LLVMIsNull(operand))
        return "(global void *)0";
    if (conversion == 'p' && ir_opcode(operand) == LLVMIntToPtr)
        return text_format("(global void *)(ulong)%s",
                           leaf_of(writer, LLVMGetOperand(operand, 0), 0));
    writer_refuse(writer, "it prints a string that is no literal");
    return "0";
}

static void write_printf(struct writer *writer, LLVMValueRef call)
{
    struct text text = {0};
    const char *format = spell_printed(writer, LLVMGetOperand(call, 0), 's');
    text_printf(&text, "printf(%s", format);
    for (unsigned i = 1; i < ir_operand_count(call); i++)
        text_printf(&text, ", %s",
                    spell_printed(writer, LLVMGetOperand(call, i), take_conversion(&format)));
    text_puts(&text, ")");
    leaf_assign(writer, call, 0, text_take(&text));
}

void write_call(struct writer *writer, LLVMValueRef call)
{
    struct signature signature;
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        writer_refuse(writer, "it has inline assembly");
    else if (vendor_is_printf(call))
        write_printf(writer, call);
    else if (vendor_read_call(call, &signature) && signature.count == ir_operand_count(call))
        write_builtin(writer, call, &signature);
    else if (!ir_is_intrinsic(call, "llvm.assume") && !write_operation(writer, call))
        writer_refuse(writer, text_format("it calls %s", ir_callee_name(call)));
}
