/* One launch as a value: its program, range and arguments, and on demand the bytes of its memory.
 * It refers to no OpenCL object, so it can outlast them, be stored, or go to another process. */
#ifndef BELAY_LAUNCH_VALUE_H
#define BELAY_LAUNCH_VALUE_H

#include "base/array.h"
#include "base/kinds.h"
#include "launch/stretches.h"
#include "program/image_info.h"
#include "program/program.h"
#include "program/record.h"

/* Of all the blocks of one launch. */
#define VALUE_MOST_BYTES (UINT64_C(1) << 30)

/* Memory that no other block overlaps. Arguments that alias share one. */
struct value_block {
    uint64_t size_bytes;
    uint64_t address;       /* of SVM, which pointers in memory may lead to; otherwise 0 */
    char *bytes;            /* NULL until they are asked for */
    struct stretches unset; /* the bytes that are known never to have been written */
};

/* Which members count follows from the argument's class. */
struct value_arg {
    uint64_t size_bytes; /* of a value, local memory, buffer, image or SVM allocation; 0 for NULL */
    char *bytes;         /* of a value */
    uint32_t sampler;    /* enum sampler_bits */
    uint64_t image[IMAGE_FIELD_COUNT];
    bool is_read_only, is_write_only, is_svm;
    uint64_t entry_bytes; /* how far into its allocation an SVM pointer is */

    /* Where the memory is in the application: an offset in `owner`, which is any number that stands
     * for one allocation, or an address if that is 0. */
    uint64_t owner, start;
    /* And where value_lay_out() has put it. Blocks count from 1, and 0 is none. */
    uint64_t block, offset;
};

struct launch_value {
    struct program *program; /* held */
    const struct kernel_info *kernel;
    char *device; /* the name of the one that it was meant for; may be NULL */

    /* Unused dimensions have sizes of 1. The local size is all 0 if that is the device's choice. */
    unsigned work_dim;
    uint64_t global_offset[3], global_size[3], local_size[3];

    /* The kernel's arguments, and then the SVM that it may reach only through pointers. */
    size_t arg_count;
    struct value_arg *args;
    ARRAY(struct value_block) blocks;
    struct text variables; /* a record of CONTAINER_VARIABLE fields, if they are known */

    /* The settings without which its finding would not come again. */
    kind_set optional_checks;
    uint64_t kernel_timeout_ns;
    bool same_value_races;
    struct text imitated; /* the description of the device that was imitated, if any */
};

/* With a range of one work-item and zeroed arguments. NULL when memory runs out. */
struct launch_value *value_create(const struct program *program, const struct kernel_info *kernel,
                                  size_t indirect_count);
void value_destroy(struct launch_value *value);
void value_destroy_owned(struct launch_value **value);

/* Whether the entry of `args` is a buffer, an image or SVM, which may be null. */
bool value_is_memory(const struct launch_value *value, size_t index);
/* Whether it is such memory, is not null, and the kernel may write it. */
bool value_may_write(const struct launch_value *value, size_t index);
/* The same for any entry that is in the block with that number. */
bool value_may_write_block(const struct launch_value *value, uint64_t block);

/* Makes the blocks, without their bytes, once the arguments are filled in. False when memory runs
 * out. */
bool value_lay_out(struct launch_value *value);
uint64_t value_total_bytes(const struct launch_value *value);
/* Gives each block its bytes, zeroed. False when memory runs out. */
bool value_allocate(struct launch_value *value);

static inline struct value_block *value_block_of(const struct launch_value *value,
                                                 const struct value_arg *arg)
{
    return arg->block ? &value->blocks.items[arg->block - 1] : NULL;
}

/* Makes pointers follow SVM that has moved: each aligned word of `bytes` that points into block i
 * at from[i] comes to point into it at to[i]. Blocks that are no SVM have a `from` of 0. */
void value_relocate(const struct launch_value *value, const uint64_t *from, const uint64_t *to,
                    char *bytes, size_t size_bytes);

#endif
