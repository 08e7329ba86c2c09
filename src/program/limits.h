/* The CPU device's limits, on which the compiler and the runtime agree. */
#ifndef BELAY_PROGRAM_LIMITS_H
#define BELAY_PROGRAM_LIMITS_H

enum {
    LIMIT_WORK_GROUP_ITEMS = 4096,
    LIMIT_LOCAL_BYTES = 1 << 20,    /* of one work-group */
    LIMIT_PRIVATE_BYTES = 16 << 20, /* of one work-item */
    LIMIT_PARAMETER_BYTES = 4096,
    LIMIT_PRINTF_BYTES = 16 << 20, /* of one launch */
    BUFFER_ALIGNMENT = 128,
};

#endif
