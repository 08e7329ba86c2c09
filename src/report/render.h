/* The two written forms of a finding. */
#ifndef BELAY_REPORT_RENDER_H
#define BELAY_REPORT_RENDER_H

#include <jansson.h>

#include "base/text.h"
#include "report/finding.h"
#include "report/symbols.h"

const char *severity_name(enum severity severity);

/* Whether text for `fd` may have colour: on a terminal, and never under NO_COLOR. */
bool render_wants_colour(int fd);

/* "belay: error: " or the like, for standard error. */
const char *render_prefix(enum severity severity);

/* Appends "LABEL at FRAME" and a line for each caller, all indented by `indent` columns. */
void render_stack(struct text *out, int indent, const char *label, const struct callsite *site,
                  size_t most_frames);
void render_frames(struct text *out, int indent, const char *label, const struct stack *stack,
                   size_t most_frames);

/* All that comes before the stacks, for a finding whose kind is called `kind`. */
void render_words(struct text *out, const struct finding *finding, const char *kind,
                  bool has_colour);
void render_text(struct text *out, const struct finding *finding, bool has_colour);

/* Paths and source may hold any bytes; those that are not UTF-8 become U+FFFD. NULL gives NULL. */
json_t *render_json_string(const char *bytes);

/* One line. It ends with the count in RENDER_COUNT_WIDTH columns and "}\n", so that the count can
 * be rewritten in place. */
void render_json(struct text *out, const struct finding *finding);
enum { RENDER_COUNT_WIDTH = 20 };

#endif
