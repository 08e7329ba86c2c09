/* A launch as a record, which is the body of a .launch file. docs/replay.md has the format. */
#ifndef BELAY_LAUNCH_ENCODING_H
#define BELAY_LAUNCH_ENCODING_H

#include "launch/value.h"

/* Never renumber or reuse a tag. */
enum launch_tag {
    LAUNCH_BINARY = 1,  /* Belay's program binary */
    LAUNCH_SOURCES = 2, /* see program/sources.h */
    LAUNCH_RECIPE = 3,  /* see program/recipe.h */
    LAUNCH_KERNEL = 4,
    LAUNCH_DEVICE = 5,
    LAUNCH_WORK_DIM = 6,
    LAUNCH_GLOBAL_OFFSET = 7, /* this and the next two are three numbers each */
    LAUNCH_GLOBAL_SIZE = 8,
    LAUNCH_LOCAL_SIZE = 9,
    LAUNCH_ARG = 10,   /* repeated */
    LAUNCH_BLOCK = 11, /* repeated */
    LAUNCH_VARIABLES = 12,
    LAUNCH_CHECK = 13, /* repeated: the name of a costly kind that was on */
    LAUNCH_KERNEL_TIMEOUT_NS = 14,
    LAUNCH_SAME_VALUE_RACES = 15,
    LAUNCH_IMITATED = 20, /* see program/description.h */
};

enum launch_arg_tag {
    LAUNCH_ARG_SIZE = 1,
    LAUNCH_ARG_BYTES = 2,
    LAUNCH_ARG_SAMPLER = 3,
    LAUNCH_ARG_IMAGE = 4, /* six numbers, by enum image_field */
    LAUNCH_ARG_IS_READ_ONLY = 5,
    LAUNCH_ARG_IS_SVM = 6,
    LAUNCH_ARG_ENTRY = 7,
    LAUNCH_ARG_BLOCK = 8,
    LAUNCH_ARG_OFFSET = 9,
    LAUNCH_ARG_IS_WRITE_ONLY = 10,
};

enum launch_block_tag {
    LAUNCH_BLOCK_BYTES = 1,
    LAUNCH_BLOCK_ADDRESS = 2,
    LAUNCH_BLOCK_UNSET = 3, /* pairs of numbers: a start and an end */
};

/* Appends a value whose blocks have their bytes. */
void value_encode(const struct launch_value *value, struct text *record);
/* Safe on any bytes. NULL, with the cause in `problem`, unless they are a launch that can be run
 * without a write outside its blocks. */
struct launch_value *value_decode(struct bytes record, struct text *problem);

/* The same for one block. The caller frees the block's members, even after a failure. */
void value_encode_block(const struct value_block *block, unsigned tag, struct text *record);
bool value_decode_block(struct bytes record, struct value_block *block);

#endif
