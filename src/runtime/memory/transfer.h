/* Copies and fills of boxes of bytes, which is what every transfer command comes down to. */
#ifndef BELAY_RUNTIME_MEMORY_TRANSFER_H
#define BELAY_RUNTIME_MEMORY_TRANSFER_H

#include "base/box.h"
#include "runtime/memory/mem.h"
#include "runtime/queue/command.h"

enum { MAX_PATTERN_BYTES = 128 };

/* Where a box lies. Its rows are in order of address, and do not overlap. */
struct place {
    char *start;
    size_t row_pitch, slice_pitch;
    void *owner; /* the object to hold meanwhile, or NULL */
};

struct transfer_box {
    size_t row_bytes, rows, slices;
};

static inline struct transfer_box box_of_bytes(size_t size_bytes)
{
    return (struct transfer_box){size_bytes, 1, 1};
}

static inline struct place place_at(const void *start, void *owner)
{
    return (struct place){.start = (char *)start, .owner = owner};
}

/* Gives pitches of 0 their packed values, and refuses those too small for the box. */
cl_int place_settle_pitches(struct place *place, struct transfer_box box, const char *role);
/* The bytes that it takes up there, by address. */
struct box place_box(struct place place, struct transfer_box box);

void transfer_copy_now(struct transfer_box box, struct place to, struct place from);

cl_int transfer_enqueue_copy(struct queue *queue, cl_command_type type, struct transfer_box box,
                             struct place to, struct place from, struct sync sync);
/* The same between memory objects, which own the places. It refuses a copy onto itself. */
cl_int transfer_enqueue_mem_copy(struct queue *queue, cl_command_type type, struct transfer_box box,
                                 struct place to, struct place from, struct sync sync);

struct pattern {
    const void *bytes;
    size_t size_bytes;
};

/* Checks the pattern, and that the two numbers are multiples of its size. */
cl_int transfer_check_pattern(struct pattern pattern, size_t position, size_t size_bytes);
cl_int transfer_enqueue_fill(struct queue *queue, cl_command_type type, struct transfer_box box,
                             struct place to, struct pattern pattern, struct sync sync);

#endif
