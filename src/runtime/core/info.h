/* The clGet...Info calls: tables of answers, and the size protocol that they share. */
#ifndef BELAY_RUNTIME_CORE_INFO_H
#define BELAY_RUNTIME_CORE_INFO_H

#include <stddef.h>

#include "base/text.h"
#include "program/features.h"
#include "runtime/core/properties.h"

/* Where the application wants an answer. Either pointer may be NULL. */
struct reply {
    size_t capacity;
    void *out;
    size_t *size_out;
};

enum info_source {
    INFO_COMPUTED,
    INFO_CONSTANT,
    INFO_FEATURES,
    INFO_FIELD,
    INFO_HANDLE,
    INFO_PROPERTIES,
    INFO_REFUSAL,
    INFO_STRING,
    INFO_STRING_FIELD
};

struct info_row {
    cl_uint name;
    enum info_source source;
    size_t size_bytes;
    uint64_t value; /* the constant, the member's offset or the refusal's code */
    const char *string;
    struct feature_list (*list)(void);
    cl_int (*compute)(const void *subject, struct reply reply);
};

/* A number of the type that the spec names. */
#define CONSTANT(type, number)                                                                     \
    .source = INFO_CONSTANT, .size_bytes = sizeof(type), .value = (number)
/* A member, which has the type that the spec names. */
#define FIELD(type, member)                                                                        \
    .source = INFO_FIELD, .size_bytes = sizeof(__typeof__(((type *)0)->member)),                   \
    .value = offsetof(type, member)
/* The handle of the object, or NULL, that a member points to. */
#define HANDLE(type, member) .source = INFO_HANDLE, .value = offsetof(type, member)
#define PROPERTIES(type, member) .source = INFO_PROPERTIES, .value = offsetof(type, member)
#define STRING(text) .source = INFO_STRING, .string = (text)
#define STRING_FIELD(type, member) .source = INFO_STRING_FIELD, .value = offsetof(type, member)
/* The names and versions that a function of program/features.h gives. */
#define FEATURES(function) .source = INFO_FEATURES, .list = (function)
/* A query that the spec has, but not for such an object. */
#define REFUSAL(code, why) .source = INFO_REFUSAL, .value = (uint64_t)(code), .string = (why)
/* A list with nothing in it. */
#define EMPTY .source = INFO_CONSTANT

struct info_table {
    const char *noun; /* "device" */
    const struct info_row *rows;
    size_t count;
};
#define INFO_TABLE(noun, rows) ((struct info_table){noun, rows, COUNT(rows)})

cl_int info_answer(struct info_table table, const void *subject, cl_uint name, struct reply reply);

/* For computed answers. */
cl_int reply_bytes(struct reply reply, const void *data, size_t size_bytes);
cl_int reply_string(struct reply reply, const char *string); /* NULL is the empty string */
cl_int reply_text(struct reply reply, struct text *text);    /* and frees it */
cl_int reply_uint(struct reply reply, cl_uint value);
cl_int reply_ulong(struct reply reply, cl_ulong value); /* also size_t and bit fields */
cl_int reply_reference_count(const void *object, struct reply reply);
/* Checks and reports the size alone, for a caller that fills `reply.out` itself. */
cl_int reply_size(struct reply reply, size_t size_bytes);

#endif
