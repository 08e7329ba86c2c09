/* The memory that `belay run` shares with every process beneath it. It outlives a crash, so the
 * summary, the exit status and crash reports need nothing from a dying process. */
#ifndef BELAY_REPORT_SESSION_H
#define BELAY_REPORT_SESSION_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/kinds.h"
#include "report/blackbox.h"
#include "report/finding.h"

/* Checks that have begun, and will have no result if their process ends now. */
enum unfinished { UNFINISHED_LAUNCHES, UNFINISHED_LEAK_CHECKS, UNFINISHED_COUNT };

/* Counts of the launches on a vendor's device, if they are mirrored. */
enum coverage {
    COVERED_LAUNCHED,
    COVERED_SKIPPED, /* by the checks, for being like an earlier one */
    COVERED_MIRRORED,
    COVERED_SAMPLED, /* of those mirrored */
    COVERED_COMPARED,
    COVERED_ROUNDED, /* of those compared: they differ, as rounding may */
    COVERED_EXCUSED, /* or as the order of atomics, a race and the like may */
    COVERED_COUNT
};

struct session {
    pid_t supervisor;
    atomic_bool has_calls;           /* some process made an OpenCL call through Belay */
    atomic_bool has_unreported_gaps; /* `unchecked` is off, and would have been reported */
    atomic_int unfinished[UNFINISHED_COUNT];
    atomic_ulong coverage[COVERED_COUNT];
    atomic_uint findings[SEVERITY_NOTE + 1][KIND_COUNT];
    atomic_uint suppressed[KIND_COUNT];
    struct blackbox boxes[64]; /* pages that no process touches cost nothing */
};

/* Makes this process the supervisor, and names the session in the environment. False, with errno
 * set, on failure. */
bool session_create(void);

/* NULL if the process is not under `belay run`, or cannot reach it. */
struct session *session_get(void);

/* Adds 1 when such a check begins, and -1 once its result is out. */
void session_count_unfinished(enum unfinished what, int change);

void session_count_coverage(enum coverage what);

/* Says that this process is about to abort on purpose. */
void session_note_abort(void);

#endif
