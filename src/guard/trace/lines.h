/* The lines of --trace. A call, or a short cycle of calls, that repeats is written once and then
 * counted. */
#ifndef BELAY_GUARD_TRACE_LINES_H
#define BELAY_GUARD_TRACE_LINES_H

#include <stdint.h>

/* Takes `words`. */
void lines_add(char *words, uint64_t began_ns, uint64_t ended_ns);

/* Writes what is held back as a possible repeat. */
void lines_flush(void);

/* In a forked child. */
void lines_forget(void);

#endif
