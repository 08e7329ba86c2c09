/* The one encoding of program binaries, cache entries and messages to belay-cc: a sequence of
 * tagged fields. Readers skip tags that they do not know, so later releases can add fields.
 *
 * A field is a 32-bit tag and a 32-bit length, little-endian, then the value and one to eight zero
 * bytes that end on a multiple of eight. So a value that is read in place is also a C string. */
#ifndef BELAY_PROGRAM_RECORD_H
#define BELAY_PROGRAM_RECORD_H

#include <stdint.h>
#include <string.h>

#include "base/text.h"

/* Borrowed memory. */
struct bytes {
    const char *data;
    size_t size;
};

static inline struct bytes bytes_of_text(const struct text *text)
{
    return (struct bytes){text_string(text), text->length};
}

static inline bool bytes_are_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* A value too long for its length field breaks the text. */
void record_put(struct text *record, unsigned tag, struct bytes value);
void record_put_string(struct text *record, unsigned tag, const char *string);
void record_put_number(struct text *record, unsigned tag, uint64_t number);
/* Puts `inner` as a value, and frees it. */
void record_put_record(struct text *record, unsigned tag, struct text *inner);

/* Whether the bytes are a sequence of whole fields. The readers below are safe on any bytes: they
 * take a damaged field for the end. */
bool record_is_whole(struct bytes record);

/* Finds the next field with `tag`, and moves `rest` past it. */
bool record_next(struct bytes *rest, unsigned tag, struct bytes *value);
size_t record_count(struct bytes record, unsigned tag);

/* The first field with `tag`. An absent one reads as an empty string, or as 0. */
struct bytes record_get(struct bytes record, unsigned tag);
uint64_t record_get_number(struct bytes record, unsigned tag);

#endif
