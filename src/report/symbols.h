/* Turns a call site's return addresses into functions, files and lines. */
#ifndef BELAY_REPORT_SYMBOLS_H
#define BELAY_REPORT_SYMBOLS_H

#include "report/callsite.h"

/* Strings are NULL if unknown, and last as long as the process. */
struct frame {
    const char *function, *file, *module;
    unsigned line;
    uintptr_t offset; /* in the module, or the address itself if there is none */
};

enum { STACK_MAX_FRAMES = 32 };

struct stack {
    size_t count;
    struct frame frames[STACK_MAX_FRAMES];
};

/* Inlined calls get frames of their own. Belay's frames, the loader's and those beneath main() are
 * left out. `site` may be NULL. */
void symbols_describe(const struct callsite *site, struct stack *stack);

#endif
