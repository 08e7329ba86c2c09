#include "runtime/core/info.h"

#include <string.h>

_Static_assert(sizeof(size_t) == sizeof(cl_ulong), "reply_ulong() also answers for size_t");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a constant is the start of its uint64_t");

cl_int reply_size(struct reply reply, size_t size_bytes)
{
    if (reply.out && reply.capacity < size_bytes)
        return refuse(CL_INVALID_VALUE, "the answer takes %zu bytes, but param_value_size is %zu",
                      size_bytes, reply.capacity);
    if (reply.size_out)
        *reply.size_out = size_bytes;
    return CL_SUCCESS;
}

cl_int reply_bytes(struct reply reply, const void *data, size_t size_bytes)
{
    cl_int err = reply_size(reply, size_bytes);
    if (!err && reply.out && size_bytes)
        memcpy(reply.out, data, size_bytes);
    return err;
}

cl_int reply_string(struct reply reply, const char *string)
{
    return string ? reply_bytes(reply, string, strlen(string) + 1) : reply_bytes(reply, "", 1);
}

cl_int reply_text(struct reply reply, struct text *text)
{
    cl_int err = text->is_broken ? refuse_no_memory() : reply_string(reply, text_string(text));
    text_free(text);
    return err;
}

cl_int reply_uint(struct reply reply, cl_uint value)
{
    return reply_bytes(reply, &value, sizeof value);
}

cl_int reply_ulong(struct reply reply, cl_ulong value)
{
    return reply_bytes(reply, &value, sizeof value);
}

cl_int reply_reference_count(const void *object, struct reply reply)
{
    return reply_uint(reply, object_reference_count(object));
}

static cl_int answer_row(const struct info_row *row, const void *subject, struct reply reply)
{
    const void *member = (const void *)((uintptr_t)subject + row->value);
    const struct property_list *list = member;
    switch (row->source) {
    case INFO_CONSTANT:
        return reply_bytes(reply, &row->value, row->size_bytes);
    case INFO_FIELD:
        return reply_bytes(reply, member, row->size_bytes);
    case INFO_HANDLE:
        return reply_ulong(reply, (uintptr_t)object_handle(*(void *const *)member));
    case INFO_STRING_FIELD:
        return reply_string(reply, *(const char *const *)member);
    case INFO_PROPERTIES:
        return reply_bytes(reply, list->words, list->word_count * sizeof list->words[0]);
    case INFO_FEATURES:
        return reply_bytes(reply, row->list().items, row->list().count * sizeof(cl_name_version));
    case INFO_REFUSAL:
        return refuse(row->value, "%s", row->string);
    case INFO_STRING:
        return reply_string(reply, row->string);
    default:
        return row->compute(subject, reply);
    }
}

cl_int info_answer(struct info_table table, const void *subject, cl_uint name, struct reply reply)
{
    for (size_t i = 0; i < table.count; i++)
        if (table.rows[i].name == name)
            return answer_row(&table.rows[i], subject, reply);
    return refuse(CL_INVALID_VALUE, "0x%X is not a %s query that Belay knows", name, table.noun);
}
