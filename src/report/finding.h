/* A finding: one mistake, described once and written as text or JSON. */
#ifndef BELAY_REPORT_FINDING_H
#define BELAY_REPORT_FINDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/kinds.h"
#include "base/text.h"
#include "report/callsite.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* A place in a kernel's source. */
struct kernel_place {
    const char *name;      /* of the kernel */
    const char *file;      /* an included file, or NULL for the program's own source */
    unsigned line, column; /* 0 if unknown */
    const char *line_text; /* NULL if unknown */
    const char *argument;  /* the argument or variable that was accessed, or NULL */
    bool has_work_item;
    uint64_t work_item[3]; /* global id */
    /* The other access of a data race, or where an uninitialised value comes to matter; or NULL. */
    const struct kernel_place *other;
};

/* Another call that matters, shown as "<label> at main (app.c:9)". */
struct related_call {
    const char *label; /* such as "'out' created" */
    const struct callsite *site;
};

enum { FINDING_MAX_RELATED = 4 };

/* All pointers are borrowed. Fields other than kind, severity and title may be zero. */
struct finding {
    enum kind kind;
    enum severity severity;
    const char *title;  /* "out-of-bounds write in kernel 'square'" */
    const char *detail; /* "work-item (1000,0,0) writes 4 bytes at ..."; may have several lines */
    const char *hint;
    const struct callsite *site; /* the call to blame; for a kernel fault, the enqueue */
    const char *site_label;      /* "enqueued" for a kernel fault and "called" otherwise, if NULL */
    const struct kernel_place *kernel;
    struct related_call related[FINDING_MAX_RELATED];
    uint64_t count;   /* how many occurrences this stands for; 0 counts as 1 */
    bool has_stopped; /* a debugger has been stopped for it already */
    int pid;          /* of the process at fault, if it is not this one */
};

/* Writes the finding, unless its kind is switched off or a rule suppresses it. One with the kind,
 * title, site and kernel line (file, number and text) of an earlier one only adds to that one's
 * count. Under
 * --on-fault=abort an error does not return. Any thread may call it. */
void finding_report(const struct finding *finding);

/* Hears of each finding that its thread reports, once that is written and before any abort. */
struct finding_listener {
    void (*hear)(struct finding_listener *listener, const struct finding *finding, bool is_repeat);
};

/* Makes `listener`, which may be NULL, this thread's, and returns the one before. */
struct finding_listener *finding_swap_listener(struct finding_listener *listener);

/* Writes where text findings go. */
void finding_print(const char *format, ...) PRINTF_LIKE(1, 2);

/* Names the one function that may still report at exit. It runs after the application's own exit
 * handlers and the destructors of all libraries. */
void finding_set_last_check(void (*check)(void));

#endif
