/* Names and types for the scalars that values are made of. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "compiler/portable/writer.h"

void writer_refuse(struct writer *writer, const char *reason)
{
    if (!writer->refusal)
        writer->refusal = reason;
}

void writer_line(struct writer *writer, const char *format, ...)
{
    text_puts(&writer->body, "    ");
    TEXT_PRINT_ARGUMENTS(&writer->body, format);
    text_puts(&writer->body, "\n");
}

unsigned leaf_count(LLVMTypeRef type)
{
    unsigned count = 0;
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return 0;
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMArrayTypeKind:
        return (unsigned)LLVMGetArrayLength2(type) * leaf_count(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            count += leaf_count(LLVMStructGetTypeAtIndex(type, i));
        return count;
    default:
        return 1;
    }
}

/* The member that holds leaf `*index`, which is left counting within it; NULL for a scalar. */
static LLVMTypeRef find_member(LLVMTypeRef type, unsigned *index, unsigned *member)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMStructTypeKind && kind != LLVMVectorTypeKind && kind != LLVMArrayTypeKind)
        return NULL;
    for (*member = 0;; ++*member) {
        LLVMTypeRef inner = ir_member_type(type, *member);
        if (*index < leaf_count(inner))
            return inner;
        *index -= leaf_count(inner);
    }
}

LLVMTypeRef leaf_type(LLVMTypeRef type, unsigned index)
{
    unsigned member;
    LLVMTypeRef inner = find_member(type, &index, &member);
    return inner ? leaf_type(inner, index) : type;
}

unsigned leaf_bits(const struct writer *writer, LLVMTypeRef leaf)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(writer->unit->ir.module), leaf);
}

const char *leaf_type_name(struct writer *writer, LLVMTypeRef leaf)
{
    unsigned bits = ir_int_bits(leaf);
    if (bits == 1)
        return "bool";
    if (bits && bits <= 16)
        return bits <= 8 ? "uchar" : "ushort";
    if (bits && bits <= 64)
        return bits <= 32 ? "uint" : "ulong";
    switch (LLVMGetTypeKind(leaf)) {
    case LLVMHalfTypeKind:
        return "ushort";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMDoubleTypeKind:
        return "double";
    case LLVMPointerTypeKind:
        return "uint";
    default:
        writer_refuse(writer, "it needs a type that OpenCL C lacks");
        return "uint";
    }
}

static const char *leaf_declare(struct writer *writer, LLVMTypeRef leaf)
{
    const char *name = text_format("v%u", writer->variable_count++);
    text_printf(&writer->variables, "    %s %s;\n", leaf_type_name(writer, leaf), name);
    return name;
}

static const char *spell_scalar(struct writer *writer, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    const char *type_name = leaf_type_name(writer, type);
    unsigned bits = leaf_bits(writer, type);
    if (LLVMIsUndef(constant) || bits > 64)
        return text_format("((%s)0)", type_name);
    const struct object *object = unit_object(writer->unit, constant);
    if (object && ir_is_pointer(constant))
        return text_format("%tdu", object - writer->unit->objects.items);
    if (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)) {
        if (bits != 64 || ir_is_pointer(constant))
            writer_refuse(writer, "it has a constant that depends on an address");
        return text_format("0x%" PRIx64 "ul", constant_address(writer, constant));
    }
    uint64_t number = LLVMConstIntGetZExtValue(
        LLVMConstBitCast(constant, LLVMIntTypeInContext(writer->unit->ir.context, bits)));
    if (LLVMIsAConstantFP(constant) && bits > 16)
        return text_format("as_%s(0x%" PRIx64 "%s)", type_name, number, bits > 32 ? "ul" : "u");
    if (bits > 16)
        return text_format("%" PRIu64 "%s", number, bits > 32 ? "ul" : "u");
    return text_format("((%s)%" PRIu64 ")", type_name, number);
}

static const char *spell_constant(struct writer *writer, LLVMValueRef constant, unsigned index)
{
    unsigned member;
    if (!find_member(LLVMTypeOf(constant), &index, &member))
        return spell_scalar(writer, constant);
    LLVMValueRef inner = LLVMGetAggregateElement(constant, member);
    if (inner)
        return spell_constant(writer, inner, index);
    writer_refuse(writer, "it has a constant that cannot be taken apart");
    return "0";
}

const char **leaves_of(struct writer *writer, LLVMValueRef inst)
{
    if (!map_get(&writer->leaves, inst))
        map_put(&writer->leaves, inst, alloc_array(leaf_count(LLVMTypeOf(inst)), sizeof(char *)));
    return (const char **)map_get(&writer->leaves, inst);
}

const char *leaf_of(struct writer *writer, LLVMValueRef value, unsigned index)
{
    if (!LLVMIsAInstruction(value))
        return spell_constant(writer, value, index);
    const char **leaves = leaves_of(writer, value);
    if (!leaves[index])
        leaves[index] = leaf_declare(writer, leaf_type(LLVMTypeOf(value), index));
    return leaves[index];
}

void leaf_assign(struct writer *writer, LLVMValueRef inst, unsigned index, const char *expression)
{
    writer_line(writer, "%s = %s;", leaf_of(writer, inst, index), expression);
}

const char *phi_inbox(struct writer *writer, LLVMValueRef phi, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    const char **names = (const char **)map_get(&writer->inboxes, phi);
    if (!names) {
        names = (const char **)alloc_array(leaf_count(type), sizeof *names);
        for (unsigned i = 0; i < leaf_count(type); i++)
            names[i] = leaf_declare(writer, leaf_type(type, i));
        map_put(&writer->inboxes, phi, (void *)names);
    }
    return names[index];
}

const char *whole_type_name(struct writer *writer, LLVMTypeRef type)
{
    unsigned count = leaf_count(type);
    LLVMTypeRef leaf = leaf_type(type, 0);
    unsigned bits = leaf_bits(writer, leaf);
    if (bits < 8 || (bits & (bits - 1)))
        return NULL;
    if (!ir_is_vector(type) || count == 1)
        return leaf_type_name(writer, leaf);
    if (count > 16 || (count != 3 && (count & (count - 1))))
        return NULL;
    return text_format("%s%u", leaf_type_name(writer, leaf), count);
}

const char *whole_of(struct writer *writer, LLVMValueRef value, const char *component)
{
    unsigned count = leaf_count(LLVMTypeOf(value));
    struct text whole = {0};
    if (count > 1)
        text_printf(&whole, "(%s%u)(", component, count);
    for (unsigned i = 0; i < count; i++) {
        text_puts(&whole, i ? ", " : "");
        if (strcmp(component, "half") == 0)
            text_printf(&whole, "as_half(%s)", leaf_of(writer, value, i));
        else
            text_printf(&whole, "(%s)%s", component, leaf_of(writer, value, i));
    }
    text_puts(&whole, count > 1 ? ")" : "");
    return text_take(&whole);
}

void whole_assign(struct writer *writer, LLVMValueRef inst, unsigned first, LLVMTypeRef type,
                  const char *whole)
{
    unsigned count = leaf_count(type);
    for (unsigned i = 0; i < count; i++)
        leaf_assign(writer, inst, first + i, count > 1 ? text_format("%s.s%x", whole, i) : whole);
}
