/* What each kind of finding means, for a reader who does not know Belay. */
#ifndef BELAY_CLI_REPORT_KIND_WORDS_H
#define BELAY_CLI_REPORT_KIND_WORDS_H

struct kind_words {
    const char *brief, *full;
};

/* Neither is NULL, even for a kind that this version does not know. */
struct kind_words kind_words_of(const char *name);

#endif
