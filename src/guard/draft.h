/* Findings that are put together under a lock and written once it is dropped. Each thread has its
 * own drafts, so nothing here needs a lock. */
#ifndef BELAY_GUARD_DRAFT_H
#define BELAY_GUARD_DRAFT_H

#include "report/finding.h"

struct draft;

/* NULL if the kind is off or memory runs out; the other functions accept that. */
struct draft *draft_open(enum kind kind, enum severity severity, const struct callsite *site,
                         const char *title, ...) PRINTF_LIKE(4, 5);
void draft_add(struct draft *draft, const char *detail, ...) PRINTF_LIKE(2, 3);
void draft_hint(struct draft *draft, const char *hint, ...) PRINTF_LIKE(2, 3);
/* Does nothing if `site` is NULL. */
void draft_relate(struct draft *draft, const struct callsite *site, const char *label, ...)
    PRINTF_LIKE(3, 4);
/* `label` is static, and says what happened at the draft's own site. */
void draft_label(struct draft *draft, const char *label);
/* `name` may be NULL, and must last until the draft is written. */
void draft_name_kernel(struct draft *draft, const char *name, unsigned line);
void draft_count(struct draft *draft, uint64_t count);

void drafts_publish(void);

/* Writes a line at once, where text findings go. */
#define note_write(format, ...) finding_print("belay: note: " format "\n", __VA_ARGS__)

#endif
