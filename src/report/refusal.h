/* Why a call was refused, in words. The runtime leaves the reason; the guard reports it. */
#ifndef BELAY_REPORT_REFUSAL_H
#define BELAY_REPORT_REFUSAL_H

#include <stdint.h>

#include "base/macros.h"

/* Keeps the reason, a format and its arguments, for this thread, and gives `code`. It is a macro so
 * that compilers and analysers see that a refusal is never a success. */
#define refuse(code, ...)                                                                          \
    __extension__({                                                                                \
        refusal_leave(__VA_ARGS__);                                                                \
        (int32_t)(code);                                                                           \
    })
void refusal_leave(const char *format, ...) PRINTF_LIKE(1, 2);

/* This thread's latest reason, or NULL if there was none since the last take. The text is good
 * until the thread's next refusal. */
const char *refusal_take(void);

#endif
