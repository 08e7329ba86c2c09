/* The kernel's parameters and its variables in memory. Argument N - 1 is the parameter aN. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/portable/writer.h"

static const struct object *object_at(const struct writer *writer, unsigned number)
{
    return &writer->unit->objects.items[number];
}

static const struct arg_info *arg_of(const struct writer *writer, unsigned number)
{
    return unit_argument(writer->unit, object_at(writer, number));
}

static bool is_buffer(const struct arg_info *arg)
{
    return arg && (arg->arg_class == ARG_GLOBAL || arg->arg_class == ARG_CONSTANT);
}

bool object_is_declared(const struct writer *writer, unsigned number)
{
    const struct arg_info *arg = arg_of(writer, number);
    return is_buffer(arg) || (arg && arg->arg_class == ARG_LOCAL) ||
           (number && (!arg || arg->arg_class == ARG_VALUE) &&
            (object_at(writer, number)->is_named_by_data ||
             LLVMGetFirstUse(object_at(writer, number)->handle)));
}

const char *object_space_name(const struct writer *writer, unsigned number)
{
    static const char *const names[] = {"private", "global", "constant", "local", "global"};
    const struct object *object = object_at(writer, number);
    return names[object->home == HOME_CONSTANT ? SPACE_CONSTANT : object->space % COUNT(names)];
}

const char *object_size(const struct writer *writer, unsigned number)
{
    const struct object *object = object_at(writer, number);
    return object_is_static(object) ? text_format("%" PRIu64 "ul", object->size_bytes)
                                    : text_format("launch.word[%u]", number - OBJECT_FIRST_ARG);
}

const char *object_offset(const struct writer *writer, unsigned number, const char *offset)
{
    if (!(writer->flags & PORTABLE_ENTRIES) || !is_buffer(arg_of(writer, number)))
        return offset;
    return text_format("%s + launch.word[%u]", offset,
                       writer->unit->info->arg_count + number - OBJECT_FIRST_ARG);
}

/* A driver's address spaces may overlap, and may start at 0, so only buffers keep their addresses.
 */
static uint64_t made_up_address(unsigned number)
{
    return UINT64_C(1) << 61 | (uint64_t)number << 40;
}

static const char *spell_address(const struct writer *writer, unsigned number)
{
    return is_buffer(arg_of(writer, number))
               ? text_format("(ulong)o%u", number)
               : text_format("0x%" PRIx64 "ul", made_up_address(number));
}

static void write_look_ups(const struct writer *writer, struct text *source)
{
    struct text address = {0}, find = {0}, space = {0}, size = {0};
    for (unsigned i = 0; i < writer->unit->objects.count; i++) {
        if (!object_is_declared(writer, i))
            continue;
        const char *start = spell_address(writer, i);
        text_printf(&address, "(n) == %u ? %s : ", i, start);
        text_printf(&size, "(n) == %u ? %s : ", i, object_size(writer, i));
        text_printf(&space, "(n) == %u ? %du : ", i, object_at(writer, i)->space);
        text_printf(&find,
                    "%s < %s ? %uu : ", object_offset(writer, i, text_format("(at) - %s", start)),
                    object_size(writer, i), i);
    }
    size_t count = writer->unit->objects.count;
    if (writer->needs_allocations) {
        text_printf(&address, "(n) > %zu ? allocations[(n) - %zu].x : ", count, count);
        text_printf(&size, "(n) > %zu ? allocations[(n) - %zu].y : ", count, count);
    }
    text_printf(source, "#define ADDRESS(n) (%s0ul)\n", text_string(&address));
    text_printf(source, "#define SIZE(n) (%s0ul)\n", text_string(&size));
    text_printf(source, "#define SPACE(n) (%s%du)\n", text_string(&space), SPACE_GLOBAL);
    text_printf(source, "#define FIND(at) (%s%s)\n", text_string(&find),
                writer->needs_allocations
                    ? text_format("find_allocation(allocations, at, %zuu)", count)
                    : "0u");
}

uint64_t constant_address(struct writer *writer, LLVMValueRef constant)
{
    const struct object *object = unit_object(writer->unit, constant);
    writer->uses_addresses = true;
    if (object && object->variable == constant)
        return made_up_address(unit_number(writer->unit, object));
    if (LLVMIsAConstantInt(constant))
        return LLVMConstIntGetZExtValue(constant);
    LLVMOpcode opcode = ir_opcode(constant);
    uint64_t step = 0;
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return constant_address(writer, LLVMGetOperand(constant, 0)) +
               (opcode == LLVMAdd ? 1 : UINT64_MAX) *
                   constant_address(writer, LLVMGetOperand(constant, 1));
    if (opcode == LLVMAddrSpaceCast || opcode == LLVMPtrToInt || opcode == LLVMIntToPtr ||
        (opcode == LLVMGetElementPtr && gep_is_constant(&writer->unit->ir, constant, &step)))
        return constant_address(writer, LLVMGetOperand(constant, 0)) + step;
    writer_refuse(writer, "it has a constant that is worked out from an address");
    return 0;
}

static void store_constant(struct writer *writer, LLVMValueRef constant, uint8_t *bytes)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(writer->unit->ir.module);
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMValueRef member;
        for (unsigned i = 0; (member = LLVMGetAggregateElement(constant, i)); i++)
            store_constant(writer, member,
                           bytes + (kind == LLVMStructTypeKind
                                        ? LLVMOffsetOfElement(layout, type, i)
                                        : i * LLVMABISizeOfType(layout, LLVMTypeOf(member))));
    } else if (constant_names_variable(constant)) {
        uint64_t address = constant_address(writer, constant);
        memcpy(bytes, &address, MIN(LLVMStoreSizeOfType(layout, type), sizeof address));
    } else if (ir_opcode(constant) == LLVMIntToPtr) {
        store_constant(writer, LLVMGetOperand(constant, 0), bytes);
    } else if ((LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) &&
               leaf_bits(writer, type) <= 64) {
        LLVMTypeRef bits = LLVMIntTypeInContext(writer->unit->ir.context, leaf_bits(writer, type));
        uint64_t number = LLVMConstIntGetZExtValue(LLVMConstBitCast(constant, bits));
        memcpy(bytes, &number, LLVMStoreSizeOfType(layout, type));
    } else {
        writer_refuse(writer, "it has a constant that cannot be taken apart");
    }
}

static unsigned alignment_of(const struct writer *writer, unsigned number)
{
    return MAX(writer->alignments[number], (unsigned)sizeof(uint32_t));
}

/* Writes "SPACE uint aN[WORDS] ..." without its end, and gives the number of words. */
static uint64_t write_array(const struct writer *writer, unsigned number, struct text *source)
{
    uint64_t words = MAX(ROUND_UP(object_at(writer, number)->size_bytes, 4) / 4, 1);
    text_printf(source, "%s uint a%u[%" PRIu64 "] __attribute__((aligned(%u)))",
                object_space_name(writer, number), number, words, alignment_of(writer, number));
    return words;
}

static void write_constant(struct writer *writer, unsigned number, struct text *source)
{
    uint64_t count = write_array(writer, number, source);
    OWNED uint32_t *words = alloc_array(count, sizeof *words);
    store_constant(writer, LLVMGetInitializer(object_at(writer, number)->variable),
                   (uint8_t *)words);
    for (uint64_t i = 0; i < count; i++)
        text_printf(source, "%s%s%" PRIu32 "u", i ? "," : " = {", i % 16 ? "" : "\n", words[i]);
    text_puts(source, "};\n");
}

/* A driver may align a local argument only as far as the type that it points to asks. */
static const char *type_aligned_to(unsigned alignment)
{
    static const char *const types[] = {"uchar", "ushort", "uint",   "ulong",
                                        "uint4", "uint8",  "uint16", "ulong16"};
    return types[ir_trailing_zeros(alignment)];
}

static const char *spell_value_type(struct writer *writer, unsigned number, struct text *source)
{
    LLVMTypeRef type = writer->parameter_types[number - OBJECT_FIRST_ARG];
    uint64_t size_bytes = object_at(writer, number)->size_bytes;
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind) {
        const char *name = whole_type_name(writer, type);
        return name ? name : "uchar";
    }
    unsigned unit_bytes = 1U << ir_trailing_zeros(size_bytes | MAX(writer->alignments[number], 8U));
    text_printf(source, "struct value%u { %s parts[%" PRIu64 "]; };\n", number,
                type_aligned_to(unit_bytes), size_bytes / unit_bytes);
    return text_format("struct value%u", number);
}

static const char *spell_parameter_type(struct writer *writer, unsigned number, struct text *source)
{
    static const char *const accesses[] = {[ARG_READ_ONLY] = "read_only",
                                           [ARG_WRITE_ONLY] = "write_only",
                                           [ARG_READ_WRITE] = "read_write"};
    const struct arg_info *arg = arg_of(writer, number);
    switch (arg->arg_class) {
    case ARG_VALUE:
        return spell_value_type(writer, number, source);
    case ARG_SAMPLER:
        return "sampler_t";
    case ARG_IMAGE:
        return text_format("%s %s", accesses[arg->access], arg->base_type_name);
    default:
        return text_format("%s %s *%s", object_space_name(writer, number),
                           type_aligned_to(MAX(writer->alignments[number], 1U)),
                           arg->is_restrict ? "restrict" : "");
    }
}

static void write_signature(struct writer *writer, struct text *source)
{
    const struct kernel_info *info = writer->unit->info;
    const uint64_t *required = info->required_local_size;
    struct text parameters = {0};
    for (unsigned i = OBJECT_FIRST_ARG; i <= info->arg_count; i++)
        text_printf(&parameters, "%s a%u, ", spell_parameter_type(writer, i, source), i);
    text_printf(source, "struct launch { ulong word[%zu]; };\n",
                portable_word_count(info->arg_count, writer->flags) + writer->limits.count +
                    writer->kept_objects.count);
    if (required[0])
        text_printf(source,
                    "__attribute__((reqd_work_group_size(%" PRIu64 ", %" PRIu64 ", %" PRIu64
                    ")))\n",
                    required[0], required[1], required[2]);
    text_printf(source,
                "kernel void " PORTABLE_NAME_PREFIX
                "%s(%sglobal uint *record, struct launch launch%s)\n{\n",
                info->name, text_string(&parameters),
                writer->needs_allocations ? ", global const ulong2 *allocations" : "");
}

void write_declarations(struct writer *writer, struct text *source)
{
    size_t count = writer->unit->objects.count;
    write_look_ups(writer, source);
    for (unsigned i = 0; i < count; i++) {
        if (!object_is_declared(writer, i))
            continue;
        if (object_at(writer, i)->home == HOME_PROGRAM)
            ARRAY_PUSH(&writer->kept_objects, i);
        else if (object_at(writer, i)->home == HOME_CONSTANT)
            write_constant(writer, i, source);
    }
    write_signature(writer, source);
    size_t word =
        portable_word_count(writer->unit->info->arg_count, writer->flags) + writer->limits.count;
    for (unsigned i = 0; i < count; i++) {
        if (!object_is_declared(writer, i))
            continue;
        enum object_home home = object_at(writer, i)->home;
        if (home == HOME_PROGRAM) {
            text_printf(source, "    ulong a%u = launch.word[%zu];\n", i, word++);
        } else if (!arg_of(writer, i) && home != HOME_CONSTANT) {
            write_array(writer, i, source);
            text_puts(source, ";\n");
        }
        const char *space = object_space_name(writer, i);
        text_printf(source, "    %s uchar *o%u = (%s uchar *)%sa%u;\n", space, i, space,
                    home == HOME_VALUES ? "&" : "", i);
    }
}
