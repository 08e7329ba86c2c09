#include "base/spelling.h"

#include <string.h>

#include "base/macros.h"

enum { LONGEST_WORD = 64, SHORTEST_FRAGMENT = 3 };

/* Levenshtein's distance, a row at a time. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t row[LONGEST_WORD + 1], length = strlen(to);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; from[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (from[i] != to[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void spelling_offer(struct spelling *spelling, const char *word)
{
    size_t length = strlen(spelling->typed);
    if (length > LONGEST_WORD || strlen(word) > LONGEST_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, word);
    if (distance > MAX(2, length / 3) &&
        (length < SHORTEST_FRAGMENT || !strstr(word, spelling->typed)))
        return;
    if (!spelling->best || distance < spelling->distance) {
        spelling->best = word;
        spelling->distance = distance;
    }
}

void spelling_put_guess(const struct spelling *spelling, struct text *out)
{
    if (spelling->best)
        text_printf(out, "; did you mean '%s'?", spelling->best);
}
