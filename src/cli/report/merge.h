/* Reads findings files, and folds the findings that are one mistake seen several times. */
#ifndef BELAY_CLI_REPORT_MERGE_H
#define BELAY_CLI_REPORT_MERGE_H

#include <jansson.h>

#include "base/array.h"
#include "report/finding.h"
#include "report/symbols.h"

enum { MERGE_LARGEST_FINDING_BYTES = 4 << 20 };

struct labelled_stack {
    const char *label;
    struct stack stack;
};

/* Strings belong to `json`, the first of the findings that this stands for. */
struct merged {
    json_t *json;
    const char *kind; /* which may be one that this version does not know */
    enum severity severity;
    const char *message, *title, *detail, *hint; /* the last two may be NULL */
    struct kernel_place kernel;                  /* without a name if the host is at fault */
    /* The call to blame, and then the related ones. */
    ARRAY(struct labelled_stack) stacks;
    const char *origin; /* the name that was given to merge_read() */
    uint64_t identity;  /* the same in every run of one build of the program */
    uint64_t count;
    json_t *processes; /* a set, as an object's keys */
};

/* A zeroed merge is empty. The program must not go on once memory has run out. */
struct merge {
    ARRAY(struct merged) findings;
    json_t *positions;     /* in `findings`, by all that tells two apart */
    const char *file_name; /* of the one that is being read */
    size_t file_count;
    size_t totals[SEVERITY_NOTE + 1];
};

/* Adds the findings of a file, whose name must outlive the merge. Lines that hold none are skipped,
 * and described in `problems`, one a line; the result is then false. */
bool merge_read(struct merge *merge, const char *name, const char *bytes, size_t size_bytes,
                struct text *problems);

/* Errors first, and otherwise in the order of reading. Nothing may be added afterwards. */
void merge_sort(struct merge *merge);
void merge_free(struct merge *merge);

#endif
