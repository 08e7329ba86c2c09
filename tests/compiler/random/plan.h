/* How a random kernel is launched, and the memory that it is given. A plan is written as a comment
 * in the kernel's source, so that the source is all that a replay needs. */
#ifndef BELAY_TESTS_PLAN_H
#define BELAY_TESTS_PLAN_H

#include <stdint.h>

#include "base/text.h"
#include "host_abi.h"

/* The grammar's indices stay within what these allow. */
enum {
    MAX_ITEMS = 1000,
    INPUT_BYTES = 2 << 20,
    FACTOR_BYTES = 256,
    SPAN_BYTES = 1024,
    OUTPUT_BYTES = 1024 * 17 * 8,
    RECORD_BYTES = 48,
    CANVAS_BYTES = MAX_ITEMS * 16,
};

/* A kernel's parameters. Those from FRONT to VIEW are regions of `struct memory`, and those from
 * PICTURE on are there only with WITH_IMAGES. */
enum parameter {
    INPUT,
    FACTORS,
    FRONT,
    BACK,
    RESULTS,
    SCALARS,
    VECTORS_OUT,
    COUNTERS,
    MIRROR,
    VIEW,
    SPARE,
    ARGUMENT,
    GIVEN,
    PICTURE,
    VOLUME,
    LAYERS,
    CANVAS,
    SAMPLER,
};

enum plan_flag {
    WORN = 1 << 0, /* launched at other sizes first, until it gets code that fits any size */
    AS_SUB_BUFFERS = 1 << 1, /* the regions lie end to end in one buffer */
    BACK_IS_FRONT = 1 << 2,
    MIRROR_IS_SCALARS = 1 << 3,
    VIEW_IS_SCALARS = 1 << 4,
    INPUT_MAPPED = 1 << 5, /* for reading, during the launch */
    WITH_IMAGES = 1 << 6,
    SAMPLES_BORDER = 1 << 7, /* the sampler argument clamps to the border, not to the edge */
};

struct plan {
    uint64_t seed; /* the kernel is named "k<seed>" */
    unsigned flags, work_dim;
    size_t offset[3], global[3], local[3]; /* the local size is 0 for the device to choose */
    uint32_t argument;
    unsigned channels, channel_bytes; /* of the images of integers */
};

/* All that a kernel could change. */
struct memory {
    _Alignas(128) uint8_t regions[2 * SPAN_BYTES + (VIEW - BACK) * OUTPUT_BYTES];
    uint8_t canvas[CANVAS_BYTES];
};

struct region {
    const char *name;
    size_t offset_bytes, size_bytes;
};

void plan_write(const struct plan *plan, struct text *source);
/* Reads the next plan of a source, and moves past it. False if there is none. */
bool plan_read(const char **source, struct plan *plan);

/* The parameter's own region, and the parameter whose region it is given under `plan`. */
struct region plan_region(enum parameter parameter);
enum parameter plan_owner(const struct plan *plan, enum parameter parameter);
/* For PICTURE to CANVAS. The texels are those that the image starts with. */
struct host_image plan_image(const struct plan *plan, enum parameter parameter);

/* INPUT_BYTES of noise. The factors and the record are its first bytes. */
const uint8_t *plan_input(void);
void plan_fill(struct memory *memory);

#endif
