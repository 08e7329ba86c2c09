/* What an access's offset is compared with.
 *
 * The host works out each limit from the launch's sizes. A work-item that did so itself would spend
 * more on that than on all its checks. */
#include <inttypes.h>
#include <string.h>

#include "compiler/portable/writer.h"

/* Every device has room for 1024 bytes of arguments. */
enum { MOST_LIMITS = 24 };

/* Most offsets are an int times an element's size, and a GPU compares 32 bits at half the cost. */
static void find_index(struct reach *reach)
{
    LLVMValueRef value = reach->position;
    LLVMOpcode opcode = ir_opcode(value);
    int64_t factor = 1;
    if (opcode == LLVMShl || opcode == LLVMMul) {
        if (!ir_is_constant_int(LLVMGetOperand(value, 1), &factor) || factor <= 0 ||
            factor > (opcode == LLVMShl ? 24 : 1 << 24))
            return;
        factor = opcode == LLVMShl ? INT64_C(1) << factor : factor;
        value = LLVMGetOperand(value, 0);
    }
    if ((!LLVMIsASExtInst(value) && !LLVMIsAZExtInst(value)) ||
        ir_int_bits(LLVMTypeOf(LLVMGetOperand(value, 0))) != 32)
        return;
    reach->position = LLVMGetOperand(value, 0);
    reach->limit.index_scale = (uint64_t)factor;
    reach->limit.is_index_signed = LLVMIsASExtInst(value) != NULL;
}

struct reach reach_of(const struct writer *writer, const struct access *access, unsigned number)
{
    struct reach reach = {
        .position = access->offset,
        .limit = {.object = number, .bytes = ir_store_bytes(&writer->unit->ir, access->type)}};
    if (unit_object(writer->unit, access->handle) && !(writer->flags & PORTABLE_ENTRIES))
        find_index(&reach);
    return reach;
}

bool reach_read(const struct writer *writer, LLVMValueRef inst, struct reach *reach)
{
    struct access access;
    if (!access_read(inst, &access))
        return false;
    const struct object *object = unit_object(writer->unit, access.handle);
    unsigned number = object ? unit_number(writer->unit, object) : OBJECT_NONE;
    if (number == OBJECT_NONE)
        return false;
    *reach = reach_of(writer, &access, number);
    return !(access.flags & ACCESS_UNCHECKED) || !object_is_static(object);
}

static const char *spell_word(struct writer *writer, const struct portable_limit *limit)
{
    size_t number = 0;
    while (number < writer->limits.count &&
           memcmp(&writer->limits.items[number], limit, sizeof *limit) != 0)
        number++;
    if (number == MOST_LIMITS)
        return NULL;
    if (number == writer->limits.count)
        ARRAY_PUSH(&writer->limits, *limit);
    return text_format("launch.word[%zu]",
                       portable_word_count(writer->unit->info->arg_count, writer->flags) + number);
}

const char *reach_limit(struct writer *writer, const struct reach *reach)
{
    const struct portable_limit *limit = &reach->limit;
    const struct object *object = &writer->unit->objects.items[limit->object];
    const char *spelt =
        object_is_static(object)
            ? text_format("%" PRIu64 "ul", portable_limit_for(limit, object->size_bytes))
            : spell_word(writer, limit);
    if (spelt)
        return limit->index_scale ? text_format("(uint)%s", spelt) : spelt;
    spelt = text_format("STARTS(%s, %" PRIu64 ")", object_size(writer, (unsigned)limit->object),
                        limit->bytes);
    return limit->index_scale ? text_format("INDICES(%s, %" PRIu64 ", %" PRIu64 "ul)", spelt,
                                            limit->index_scale, portable_most_indices(limit))
                              : spelt;
}
