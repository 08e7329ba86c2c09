/* The forms in which merged findings are written. */
#ifndef BELAY_CLI_REPORT_FORMATS_H
#define BELAY_CLI_REPORT_FORMATS_H

#include "cli/report/merge.h"

struct report_style {
    bool has_colour;
    const char *root; /* an absolute folder; paths below it are written relative to it */
    bool reads_sources;
};

void report_as_text(struct text *out, const struct merge *merge, const struct report_style *style);
void report_as_sarif(struct text *out, const struct merge *merge, const struct report_style *style);
void report_as_html(struct text *out, const struct merge *merge, const struct report_style *style);

/* Wording that the forms share. */

/* "2 errors and 1 warning in 3 files" */
void report_put_totals(struct text *out, const struct merge *merge);
/* "48 times in 2 processes" */
void report_put_frequency(struct text *out, const struct merged *finding);
/* The end of `path` if that lies below the root, and else all of it. */
const char *report_relative_path(const struct report_style *style, const char *path);

#endif
