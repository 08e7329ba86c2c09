/* How a kernel hands printf's arguments to the host. Each is a printf_arg followed by its items,
 * padded to a multiple of PRINTF_ARG_ALIGNMENT. The types are those of the call, not of the format.
 */
#ifndef BELAY_PROGRAM_PRINTF_ARGS_H
#define BELAY_PROGRAM_PRINTF_ARGS_H

#include <stdint.h>

enum printf_class { PRINTF_INTEGER, PRINTF_FLOAT, PRINTF_POINTER, PRINTF_OTHER };

enum { PRINTF_ARG_ALIGNMENT = 8 };

struct printf_arg {
    uint16_t item_class; /* enum printf_class */
    uint16_t item_bytes;
    uint32_t item_count; /* 1 for a scalar; 0 for PRINTF_OTHER, which has no items */
};

#endif
