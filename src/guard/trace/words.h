/* A finished call in words, from what api.table says of its parameters. All of it is ASCII. */
#ifndef BELAY_GUARD_TRACE_WORDS_H
#define BELAY_GUARD_TRACE_WORDS_H

#include "guard/objects/record.h"

/* "name=value, name=value" */
void words_put_arguments(struct text *out, const struct call *call);
void words_put_result(struct text *out, const struct call *call);

/* "queue1" or "kernel2:blur". Objects of each type are numbered in the order of first mention. */
void words_put_object(struct text *out, struct record *object);
/* "850 ns", "12.5 us" and so on. */
struct duration_words {
    char text[32];
};
struct duration_words words_of_duration(uint64_t duration_ns);

#endif
