/* Why a call was refused, in words. The runtime leaves the reason; the guard reports it. */
#ifndef BELAY_REPORT_REFUSAL_H
#define BELAY_REPORT_REFUSAL_H

#include <stdint.h>

#include "base/macros.h"

/* Keeps the reason for this thread, and returns `code`. */
int32_t refuse(int32_t code, const char *format, ...) PRINTF_LIKE(2, 3);

/* This thread's latest reason, or NULL if there was none since the last take. The text is good
 * until the thread's next refusal. */
const char *refusal_take(void);

#endif
