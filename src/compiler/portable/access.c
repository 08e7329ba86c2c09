/* Accesses, with their checks. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"

struct task {
    LLVMValueRef inst;
    struct access access;
    const char *pointee, *statement; /* of an atomic function */
    bool is_looked_up;
    /* For one of the objects that the handle may stand for. */
    bool has_claims;
    unsigned object;
    const char *offset;
    struct reach reach;
    struct portable_site site;
};

static const char *spell_position(struct writer *writer, const struct task *task)
{
    return task->site.index_scale ? leaf_of(writer, task->reach.position, 0) : "at";
}

static void note(struct writer *writer, const struct task *task, const char *condition,
                 enum portable_verdict verdict, bool is_fatal)
{
    struct portable_site site = task->site;
    site.verdict = verdict;
    site.is_fatal = is_fatal;
    writer->has_lasting_check |= !task->has_claims || verdict == VERDICT_READ_ONLY;
    write_note(writer, &site, condition, spell_position(writer, task));
}

/* For an address in none of the kernel's own objects. If it has been looked up, `object` stands for
 * its allocation. */
static const char *spell_shared_test(struct writer *writer, const struct task *task)
{
    const char *elsewhere = writer->flags & PORTABLE_SYSTEM_SVM ? "!IS_NEAR_NULL(at)" : "false";
    if (!(writer->flags & PORTABLE_HAS_SVM) || !task->is_looked_up)
        return elsewhere;
    writer->needs_allocations = true;
    return text_format("object > %zu ? at - ADDRESS(object) < STARTS(SIZE(object), %" PRIu64
                       ") : %s",
                       writer->unit->objects.count, task->reach.limit.bytes, elsewhere);
}

static const char *spell_bounds_test(struct writer *writer, const struct task *task)
{
    if (task->object == OBJECT_NONE)
        return spell_shared_test(writer, task);
    if (task->access.flags & ACCESS_UNCHECKED)
        return "true";
    return text_format("%s || %s < %s",
                       task->has_claims ? claim_inside(writer, task->inst, task->object) : "false",
                       spell_position(writer, task), reach_limit(writer, &task->reach));
}

/* The IR's accesses keep to no aliasing rules, and may be less aligned than their types. */
static const char *spell_lvalue(struct writer *writer, const struct task *task, const char *type,
                                unsigned alignment, uint64_t offset)
{
    const char *name = text_format("%s_at%u", type, alignment);
    if (!strstr(text_string(&writer->types), text_format(" %s ", name)))
        text_printf(&writer->types, "typedef %s %s __attribute__((aligned(%u), may_alias));\n",
                    type, name, alignment);
    return text_format("*(%s%s %s *)(bytes + %" PRIu64 ")",
                       task->access.flags & ACCESS_VOLATILE ? "volatile " : "",
                       object_space_name(writer, task->object), name, offset);
}

static void write_transfer(struct writer *writer, const struct task *task, unsigned alignment)
{
    LLVMTypeRef type = task->access.type, leaf = leaf_type(type, 0);
    LLVMValueRef value = task->access.value;
    const char *whole = whole_type_name(writer, type), *part = whole_type_name(writer, leaf);
    uint64_t part_bytes = leaf_bits(writer, leaf) / 8;
    if (!part) {
        writer_refuse(writer, "it accesses an integer of an odd width");
    } else if (whole && leaf_count(type) != 3) {
        const char *lvalue = spell_lvalue(writer, task, whole, alignment, 0);
        if (value) {
            writer_line(writer, "%s = %s;", lvalue, whole_of(writer, value, part));
            return;
        }
        writer_line(writer, "%s whole = %s;", whole, lvalue);
        whole_assign(writer, task->inst, 0, type, "whole");
    } else {
        for (unsigned i = 0; i < leaf_count(type); i++) {
            const char *lvalue = spell_lvalue(writer, task, part,
                                              MIN(alignment, (unsigned)part_bytes), i * part_bytes);
            const char *own = leaf_of(writer, value ? value : task->inst, i);
            writer_line(writer, "%s = %s;", value ? lvalue : own, value ? own : lvalue);
        }
    }
}

static bool may_be_misaligned(const struct writer *writer, const struct task *task)
{
    const struct access *access = &task->access;
    if (access->alignment == 1)
        return false;
    if (task->object == OBJECT_NONE || (writer->flags & PORTABLE_ENTRIES))
        return true;
    return !(access->flags & ACCESS_ALIGNED) &&
           known_zeros(access->offset) < ir_trailing_zeros(access->alignment);
}

/* Whether it lies at a multiple of its size from the object's start. It can then be partly inside
 * only if the object's size is no such multiple. */
static bool is_whole_element(const struct writer *writer, const struct task *task)
{
    const struct access *access = &task->access;
    uint64_t bytes = task->reach.limit.bytes;
    bool has_entry = (writer->flags & PORTABLE_ENTRIES) &&
                     !object_is_static(&writer->unit->objects.items[task->object]);
    return !(bytes & (bytes - 1)) && !has_entry &&
           (((access->flags & ACCESS_ALIGNED) && access->alignment >= bytes) ||
            known_zeros(access->offset) >= ir_trailing_zeros(bytes));
}

static bool is_checked_load(const struct task *task)
{
    return !task->access.value && !task->statement && task->object != OBJECT_NONE &&
           !(task->access.flags & ACCESS_UNCHECKED) && task->reach.limit.bytes > 1;
}

static bool needs_whole_elements(const struct writer *writer, const struct task *task)
{
    return is_checked_load(task) && !(writer->flags & PORTABLE_RAGGED) &&
           !object_is_static(&writer->unit->objects.items[task->object]) &&
           task->object - OBJECT_FIRST_ARG < VARIANT_MAX_ARGS && is_whole_element(writer, task);
}

static bool may_load_partly(const struct writer *writer, const struct task *task)
{
    const struct object *object = &writer->unit->objects.items[task->object];
    return is_checked_load(task) && !task->site.needs_whole_elements &&
           !(object_is_static(object) && is_whole_element(writer, task) &&
             object->size_bytes % task->reach.limit.bytes == 0);
}

/* Follows the `if` of the whole load. */
static void write_partial_load(struct writer *writer, const struct task *task)
{
    static const char *const words[] = {"uchar", "ushort", "uint", "ulong"};
    LLVMTypeRef leaf = leaf_type(task->access.type, 0);
    const char *part = whole_type_name(writer, leaf), *size = object_size(writer, task->object);
    unsigned part_bytes = leaf_bits(writer, leaf) / 8;
    if (!part)
        return; /* write_transfer() has refused it */
    writer_line(writer, "else if (at + %" PRIu64 " < %s + %" PRIu64 ") {", task->reach.limit.bytes,
                size, task->reach.limit.bytes);
    for (unsigned i = 0; i < leaf_count(task->access.type); i++)
        writer_line(writer, "%s = as_%s((%s)inside_%s(bytes + %u, at + %u, %s, %u));",
                    leaf_of(writer, task->inst, i), part, words[ir_trailing_zeros(part_bytes)],
                    object_space_name(writer, task->object), i * part_bytes, i * part_bytes, size,
                    part_bytes);
    writer_line(writer, "}");
}

/* Follows the declarations of `at`, `ok` and `bytes`. */
static void write_allowed(struct writer *writer, const struct task *task)
{
    const struct access *access = &task->access;
    if (may_be_misaligned(writer, task)) {
        struct claim aligned = {task->inst, access->offset, CLAIM_ALIGNED, task->object,
                                .bytes = access->alignment};
        writer_line(writer, "if (!%s && ok && (at & %u)) {",
                    task->has_claims ? claim_spell(writer, aligned) : "false",
                    access->alignment - 1);
        note(writer, task, "true", VERDICT_MISALIGNED, task->statement != NULL);
        /* Unless it is volatile, NVIDIA's compiler merges it with the aligned access. */
        struct task bytewise = *task;
        bytewise.access.flags |= ACCESS_VOLATILE;
        if (!task->statement)
            write_transfer(writer, &bytewise, 1);
        writer_line(writer, "} else");
    }
    writer_line(writer, "if (__builtin_expect(ok, 1)) {");
    if (task->statement) {
        const char *pointer =
            text_format("volatile %s %s *", object_space_name(writer, task->object), task->pointee);
        writer_line(writer, "%sp = (%s)bytes;", pointer, pointer);
        writer_line(writer, "%s;", task->statement);
    } else {
        write_transfer(writer, task, access->alignment);
    }
    writer_line(writer, "}");
    if (may_load_partly(writer, task))
        write_partial_load(writer, task);
}

static bool is_read_only_buffer(const struct writer *writer, unsigned number)
{
    unsigned arg = number - OBJECT_FIRST_ARG;
    const struct unit *unit = writer->unit;
    return arg < MIN(unit->info->arg_count, (unsigned)VARIANT_MAX_ARGS) &&
           unit->info->args[arg].arg_class == ARG_GLOBAL &&
           unit->variant.arg_facts[arg] == PORTABLE_FACT_READ_ONLY;
}

static bool can_be_reached(const struct writer *writer, const struct task *task)
{
    const char *space = object_space_name(writer, task->object);
    if (task->statement && strcmp(space, "global") != 0 && strcmp(space, "local") != 0)
        return false;
    return task->object != OBJECT_NONE ||
           ((writer->flags & (PORTABLE_HAS_SVM | PORTABLE_SYSTEM_SVM)) &&
            (task->access.space == SPACE_GLOBAL || task->access.space == SPACE_GENERIC));
}

static void write_checked(struct writer *writer, const struct task *task)
{
    const char *space = object_space_name(writer, task->object);
    bool is_write = task->access.value, is_constant = !strcmp(space, "constant");
    writer_line(writer, "bool ok = %s;", spell_bounds_test(writer, task));
    if (!(task->access.flags & ACCESS_UNCHECKED) || task->object == OBJECT_NONE)
        note(writer, task, "!ok", VERDICT_OUTSIDE, is_write);
    if (task->object == OBJECT_NONE && (writer->flags & PORTABLE_SYSTEM_SVM))
        note(writer, task,
             task->is_looked_up ? text_format("ok & (object <= %zu)", writer->unit->objects.count)
                                : "ok",
             VERDICT_UNKNOWN, false);
    if (is_write && (is_constant || is_read_only_buffer(writer, task->object)))
        note(writer, task, "ok", VERDICT_READ_ONLY, is_constant);
    if (is_write && is_constant)
        return;
    const char *base = task->object ? text_format("o%u + (long)", task->object) : "";
    const char *pointer = text_format("(%s uchar *)(%s%s)", space, base, task->offset);
    const char *walk = map_get(&writer->cleared, task->inst);
    if (walk)
        pointer = text_format("%s ? %s : %s", claim_inside(writer, task->inst, task->object),
                              pointer, walk);
    writer_line(writer, "%s uchar *bytes = %s;", space, pointer);
    write_allowed(writer, task);
}

static void write_for_object(struct writer *writer, struct task task, unsigned number)
{
    const struct object *object = &writer->unit->objects.items[number];
    LLVMTypeRef type = task.access.type;
    task.object = number;
    task.reach = reach_of(writer, &task.access, number);
    task.site = (struct portable_site){.place = writer->unit->sites.items[task.access.site],
                                       .object_name = object->name,
                                       .object = number,
                                       .space = object->space,
                                       .size_bytes = object->size_bytes,
                                       .index_scale = task.reach.limit.index_scale,
                                       .is_index_signed = task.reach.limit.is_index_signed};
    task.site.place.component_count = leaf_count(type);
    task.site.place.component_bytes = ir_store_bytes(&writer->unit->ir, leaf_type(type, 0));
    task.site.place.alignment = task.access.alignment;
    task.site.needs_whole_elements = needs_whole_elements(writer, &task);
    writer->alignments[number] = MAX(writer->alignments[number], task.access.alignment);
    writer_line(writer, "ulong at = %s;", object_offset(writer, number, task.offset));
    task.has_claims = number != OBJECT_NONE && !task.is_looked_up && can_be_reached(writer, &task);
    if (can_be_reached(writer, &task))
        write_checked(writer, &task);
    else
        note(writer, &task, "true", VERDICT_OUTSIDE, task.access.value != NULL);
}

struct candidates {
    bool *has; /* by object */
    bool is_looked_up;
};

static struct candidates find_candidates(const struct unit *unit, LLVMValueRef handle)
{
    struct candidates found = {.has = alloc_array(unit->objects.count, sizeof(bool))};
    OWNED value_list options = ir_list_options(handle);
    ARRAY_FOR_EACH(option, &options) {
        const struct object *object = unit_object(unit, *option);
        if (object)
            found.has[unit_number(unit, object)] = true;
        else
            found.is_looked_up |= !LLVMIsUndef(*option);
    }
    return found;
}

/* A private array that is never changed may have given way to its constant initialiser. */
static bool may_be_found(const struct writer *writer, unsigned number, enum space space)
{
    const struct object *object = &writer->unit->objects.items[number];
    return object_is_declared(writer, number) &&
           (space == object->space || space == SPACE_GENERIC ||
            (space == SPACE_PRIVATE && object->home == HOME_CONSTANT));
}

static void write_for_any_object(struct writer *writer, struct task task)
{
    size_t count = writer->unit->objects.count;
    struct candidates found = find_candidates(writer->unit, task.access.handle);
    writer_line(writer, "uint object = %s;", leaf_of(writer, task.access.handle, 0));
    writer_line(writer, "ulong offset = %s;", task.offset);
    task.offset = "offset";
    found.is_looked_up |= access_is_looked_up(writer->unit, &task.access);
    task.is_looked_up = found.is_looked_up;
    writer->uses_addresses |= found.is_looked_up;
    /* The object is a guess: the pointer may have been at its end, or outside it, when stored. */
    if (access_is_looked_up(writer->unit, &task.access)) {
        writer_line(writer, "ulong address = ADDRESS(object) + offset;");
        writer_line(writer, "if (offset >= SIZE(object) && FIND(address)) {");
        writer_line(writer, "object = FIND(address); offset = address - ADDRESS(object); }");
    }
    for (unsigned number = OBJECT_FIRST_ARG; number < count; number++)
        if (found.has[number] ||
            (found.is_looked_up && may_be_found(writer, number, task.access.space))) {
            writer_line(writer, "if (object == %u) {", number);
            write_for_object(writer, task, number);
            writer_line(writer, "} else");
        }
    writer_line(writer, "{");
    if (found.is_looked_up)
        writer_line(writer, "offset += ADDRESS(object);");
    if (found.is_looked_up || found.has[OBJECT_NONE])
        write_for_object(writer, task, OBJECT_NONE);
    writer_line(writer, "}");
    free(found.has);
}

static void write_task(struct writer *writer, struct task task)
{
    const struct object *object = unit_object(writer->unit, task.access.handle);
    task.offset = leaf_of(writer, task.access.offset, 0);
    writer_line(writer, "{");
    /* A constant address may be one in SVM. */
    if (object &&
        (unit_number(writer->unit, object) != OBJECT_NONE || !(writer->flags & PORTABLE_HAS_SVM)))
        write_for_object(writer, task, unit_number(writer->unit, object));
    else
        write_for_any_object(writer, task);
    writer_line(writer, "}");
}

void write_access(struct writer *writer, LLVMValueRef inst)
{
    struct task task = {.inst = inst};
    access_read(inst, &task.access);
    if (vendor_is_stand_in(inst))
        return;
    if (task.access.op == OP_ATOMIC) {
        writer_refuse(writer, "it has an atomic operation that is not OpenCL C's");
        return;
    }
    if (map_get(&writer->cleared, inst))
        task.access.flags |= ACCESS_UNCHECKED;
    for (unsigned i = 0; i < leaf_count(LLVMTypeOf(inst)); i++)
        leaf_assign(writer, inst, i, "0");
    write_task(writer, task);
}

void write_atomic(struct writer *writer, LLVMValueRef stand_in, const char *pointee,
                  const char *statement)
{
    struct task task = {.inst = stand_in, .pointee = pointee, .statement = statement};
    if (access_read(stand_in, &task.access))
        write_task(writer, task);
    else
        writer_refuse(writer, "it has an atomic operation that cannot be followed");
}
