/* The CPU device's limits, on which the compiler and the runtime agree. */
#ifndef BELAY_PROGRAM_LIMITS_H
#define BELAY_PROGRAM_LIMITS_H

enum {
    LIMIT_WORK_GROUP_ITEMS = 4096,
    LIMIT_LOCAL_BYTES = 256 << 10,  /* of one work-group */
    LIMIT_PRIVATE_BYTES = 16 << 20, /* of one work-item */
    LIMIT_PARAMETER_BYTES = 4096,
    LIMIT_PRINTF_BYTES = 16 << 20, /* of one launch */
    BUFFER_ALIGNMENT = 128,
    /* Around each buffer, so that a small overrun of a mapped pointer harms nothing, and a pointer
     * just past one buffer is not inside the next. */
    BUFFER_PADDING_BYTES = BUFFER_ALIGNMENT,
};

/* The compiler's. */
enum {
    LIMIT_SOURCE_BYTES = 64 << 20, /* of one source, header or SPIR-V module */
    LIMIT_OPTIONS_BYTES = 1 << 20,
    LIMIT_BINARY_BYTES = 1 << 30,
    LIMIT_VARIABLE_BYTES = 1 << 30,       /* of one at program scope */
    LIMIT_INLINED_INSTRUCTIONS = 1 << 24, /* of one kernel, with every call inlined */
    LIMIT_NESTED_BRACKETS = 2048,
    LIMIT_NESTED_STATEMENTS = 1 << 14,
    LIMIT_EXPRESSION_OPERATORS = 1 << 17, /* leaving aside those within its brackets */
    LIMIT_COMPILE_SECONDS = 600,          /* of one request to belay-cc */
    LIMIT_COMPILE_GIB = 8,                /* of one of its processes */
    LIMIT_COMPILE_STACK_BYTES = 64 << 20,
};

#endif
