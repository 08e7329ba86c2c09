/* Finds the word that a mistyped one was meant to be. */
#ifndef BELAY_BASE_SPELLING_H
#define BELAY_BASE_SPELLING_H

#include "base/text.h"

/* Set `typed`, offer each valid word, then read `best`: NULL if none was close. */
struct spelling {
    const char *typed, *best;
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *word);
/* Appends "; did you mean 'best'?", if there is a best. */
void spelling_put_guess(const struct spelling *spelling, struct text *out);

#endif
