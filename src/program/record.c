#include "program/record.h"

#include <string.h>

struct field_head {
    uint32_t tag, size_bytes;
};

static size_t padded_bytes(size_t size_bytes)
{
    return ROUND_UP(size_bytes + 1, 8);
}

void record_put(struct text *record, unsigned tag, struct bytes value)
{
    static const char zeros[8];
    if (value.size > UINT32_MAX) {
        record->is_broken = true;
        return;
    }
    struct field_head head = {tag, (uint32_t)value.size};
    text_append(record, &head, sizeof head);
    text_append(record, value.data, value.size);
    text_append(record, zeros, padded_bytes(value.size) - value.size);
}

void record_put_string(struct text *record, unsigned tag, const char *string)
{
    record_put(record, tag, (struct bytes){string, strlen(string)});
}

void record_put_number(struct text *record, unsigned tag, uint64_t number)
{
    record_put(record, tag, (struct bytes){(const char *)&number, sizeof number});
}

void record_put_record(struct text *record, unsigned tag, struct text *inner)
{
    record->is_broken |= inner->is_broken;
    record_put(record, tag, bytes_of_text(inner));
    text_free(inner);
}

static bool take_field(struct bytes *rest, unsigned *tag, struct bytes *value)
{
    struct field_head head;
    if (rest->size < sizeof head)
        return false;
    memcpy(&head, rest->data, sizeof head);
    size_t field_bytes = sizeof head + padded_bytes(head.size_bytes);
    if (field_bytes > rest->size || rest->data[sizeof head + head.size_bytes] != '\0')
        return false;
    *tag = head.tag;
    *value = (struct bytes){rest->data + sizeof head, head.size_bytes};
    rest->data += field_bytes;
    rest->size -= field_bytes;
    return true;
}

bool record_is_whole(struct bytes record)
{
    unsigned tag;
    struct bytes value;
    while (take_field(&record, &tag, &value))
        continue;
    return record.size == 0;
}

bool record_next(struct bytes *rest, unsigned tag, struct bytes *value)
{
    for (unsigned found; take_field(rest, &found, value);)
        if (found == tag)
            return true;
    return false;
}

size_t record_count(struct bytes record, unsigned tag)
{
    size_t count = 0;
    for (struct bytes value; record_next(&record, tag, &value);)
        count++;
    return count;
}

struct bytes record_get(struct bytes record, unsigned tag)
{
    struct bytes value;
    return record_next(&record, tag, &value) ? value : (struct bytes){"", 0};
}

uint64_t record_get_number(struct bytes record, unsigned tag)
{
    struct bytes value = record_get(record, tag);
    uint64_t number = 0;
    if (value.size == sizeof number)
        memcpy(&number, value.data, sizeof number);
    return number;
}
