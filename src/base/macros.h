#ifndef BELAY_BASE_MACROS_H
#define BELAY_BASE_MACROS_H

#include <errno.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#define DIVIDE_UP(value, unit) (((value) + (unit) - 1) / (unit))
#define ROUND_UP(value, unit) (DIVIDE_UP(value, unit) * (unit))
#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))
#define EXPORTED __attribute__((visibility("default")))

/* Declares a variable whose address goes to `destroy` when its scope ends. */
#define OWNED_BY(destroy) __attribute__((cleanup(destroy)))
/* Declares a variable whose heap block is freed when its scope ends: a pointer, or a struct text, a
 * struct map or an ARRAY, each of which begins with that pointer. It must have an initialiser. */
#define OWNED OWNED_BY(free_owned)
void free_owned(const void *variable);

/* Gives errno its present value again at the end of the enclosing block. */
#define ERRNO_KEEP_IN_SCOPE()                                                                      \
    __attribute__((cleanup(errno_restore), unused)) const int kept_errno = errno

static inline void errno_restore(const int *kept)
{
    errno = *kept;
}

#endif
