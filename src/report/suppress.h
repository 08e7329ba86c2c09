/* Suppressions: rules, one a line, for findings that the user knows of and does not want to see. */
#ifndef BELAY_REPORT_SUPPRESS_H
#define BELAY_REPORT_SUPPRESS_H

#include "base/array.h"
#include "report/finding.h"

struct suppression {
    kind_set kinds;
    unsigned scopes; /* what the pattern is tried on */
    const char *pattern;
};

/* Zeroed, it has no rules. */
struct suppressions {
    struct text source; /* which the patterns point into */
    ARRAY(struct suppression) rules;
};

/* Keeps the good rules of a file. False if it cannot be read or has bad lines, with a line in
 * `errors` for each, that begins with `prefix`. */
bool suppressions_read(struct suppressions *suppressions, const char *path, const char *prefix,
                       struct text *errors);
void suppressions_free(struct suppressions *suppressions);

/* Only under --suppress, whose rules are read at the first call. It may look up symbols. */
bool finding_is_suppressed(const struct finding *finding);

#endif
