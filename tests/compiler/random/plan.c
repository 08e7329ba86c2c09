#include "plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

static const char marker[] = "// launch k";

void plan_write(const struct plan *plan, struct text *source)
{
    text_printf(source, "%s%" PRIu64 ": flags %#x, a %" PRIu32 ", channels %u of %u, dimensions %u",
                marker, plan->seed, plan->flags, plan->argument, plan->channels,
                plan->channel_bytes, plan->work_dim);
    for (unsigned dim = 0; dim < plan->work_dim; dim++)
        text_printf(source, "; offset %zu global %zu local %zu", plan->offset[dim],
                    plan->global[dim], plan->local[dim]);
    text_puts(source, "\n");
}

/* 0 at the end of the line. */
static uint64_t read_number(const char **line)
{
    char *end = (char *)*line + strcspn(*line, "0123456789\n");
    uint64_t number = *end == '\n' ? 0 : strtoull(end, &end, 0);
    *line = end;
    return number;
}

bool plan_read(const char **source, struct plan *plan)
{
    const char *line = strstr(*source, marker);
    if (!line)
        return false;
    *plan = (struct plan){.seed = read_number(&line)};
    plan->flags = (unsigned)read_number(&line);
    plan->argument = (uint32_t)read_number(&line);
    plan->channels = (unsigned)read_number(&line);
    plan->channel_bytes = (unsigned)read_number(&line);
    plan->work_dim = (unsigned)read_number(&line);
    for (unsigned dim = 0; dim < 3; dim++) {
        plan->offset[dim] = read_number(&line);
        plan->global[dim] = read_number(&line);
        plan->local[dim] = read_number(&line);
    }
    *source = line;
    return true;
}

struct region plan_region(enum parameter parameter)
{
    static const char *const names[] = {"front",   "back",     "results", "scalars",
                                        "vectors", "counters", "mirror",  "view"};
    size_t index = parameter - FRONT, spans = MIN(index, RESULTS - FRONT);
    return (struct region){names[index], spans * SPAN_BYTES + (index - spans) * OUTPUT_BYTES,
                           parameter < RESULTS ? SPAN_BYTES : OUTPUT_BYTES};
}

enum parameter plan_owner(const struct plan *plan, enum parameter parameter)
{
    if (parameter == BACK && (plan->flags & BACK_IS_FRONT))
        return FRONT;
    if ((parameter == MIRROR && (plan->flags & MIRROR_IS_SCALARS)) ||
        (parameter == VIEW && (plan->flags & VIEW_IS_SCALARS)))
        return SCALARS;
    return parameter;
}

struct host_image plan_image(const struct plan *plan, enum parameter parameter)
{
    /* The picture's are powers of two, so that normalised coordinates are exact. */
    static const int extents[][3] = {{16, 8, 1}, {5, 3, 7}, {9, 4, 3}, {40, MAX_ITEMS / 40, 1}};
    const int *extent = extents[parameter - PICTURE];
    return (struct host_image){(uint8_t *)plan_input(),
                               {extent[0], extent[1], extent[2]},
                               plan->channels,
                               parameter == LAYERS ? sizeof(float) : plan->channel_bytes};
}

const uint8_t *plan_input(void)
{
    static _Alignas(128) uint64_t words[INPUT_BYTES / sizeof(uint64_t)];
    if (!words[0])
        for (uint64_t i = 0, state = 0; i < COUNT(words); i++)
            words[i] = next_random(&state);
    return (const uint8_t *)words;
}

void plan_fill(struct memory *memory)
{
    memcpy(memory->regions, plan_input() + 1, sizeof memory->regions);
    memcpy(memory->canvas, plan_input(), sizeof memory->canvas);
}
