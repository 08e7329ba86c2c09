#ifndef BELAY_BASE_MACROS_H
#define BELAY_BASE_MACROS_H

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

#endif
