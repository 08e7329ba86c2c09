#include "program/overrun_hint.h"

#include <inttypes.h>

#include "program/layout.h"

/* How many elements the launch takes the buffer to have, by its range or by an argument. */
struct launch_extent {
    uint64_t count;
    const char *name; /* of the argument, or NULL */
};

enum { MOST_EXTENTS = 8 };

struct overrun {
    const struct fault_scene *scene;
    const struct fault *fault;
    const struct layout *type; /* of the argument's elements, or NULL if the access is to others */
    uint64_t size_bytes, element_bytes, elements;
    /* The integer arguments that the kernel takes for limits, and last the range. */
    struct launch_extent extents[MOST_EXTENTS];
    size_t extent_count;
};

static void list_extents(struct overrun *overrun)
{
    const struct fault_scene *scene = overrun->scene;
    for (unsigned i = 0; scene->value_of && i < scene->kernel->arg_count; i++) {
        const struct arg_info *arg = &scene->kernel->args[i];
        struct layout type;
        if (arg->arg_class == ARG_VALUE && arg->size_bytes <= sizeof(uint64_t) &&
            overrun->extent_count < MOST_EXTENTS - 1 && layout_decode(arg->layout, "", &type) &&
            type.fields[0].scalar_bytes == arg->size_bytes && type.fields[0].uses & USE_BOUND)
            overrun->extents[overrun->extent_count++] =
                (struct launch_extent){scene->value_of(scene->launch, i), arg->name};
    }
    const uint64_t *size = scene->global_size;
    overrun->extents[overrun->extent_count++] =
        (struct launch_extent){size[0] * size[1] * size[2], NULL};
}

static void put_extent(struct text *hint, const struct launch_extent *extent)
{
    if (extent->name)
        text_printf(hint, "the argument '%s', %" PRIu64 ",", extent->name, extent->count);
    else
        text_printf(hint, "the global size, %" PRIu64 ",", extent->count);
}

/* The size of element with which the buffer would be just what the launch takes it for; or 0. */
static uint64_t fitting_bytes(const struct overrun *overrun, const struct launch_extent *extent)
{
    return extent->count > overrun->elements && overrun->size_bytes % extent->count == 0
               ? overrun->size_bytes / extent->count
               : 0;
}

static bool blame_triples(struct text *hint, const struct overrun *overrun)
{
    const struct layout *type = overrun->type;
    if (!type || !layout_is_triple(type) || !type->is_indexed)
        return false;
    uint64_t packed_bytes = overrun->element_bytes / 4 * 3;
    bool is_packed = overrun->size_bytes % packed_bytes == 0 &&
                     overrun->size_bytes % overrun->element_bytes != 0;
    for (size_t i = 0; i < overrun->extent_count; i++)
        is_packed |= fitting_bytes(overrun, &overrun->extents[i]) == packed_bytes;
    if (is_packed)
        text_printf(hint,
                    "a %s takes %u bytes, like a vector of four, and the buffer's size is that of "
                    "%" PRIu64 " packed triples: use vload3 and vstore3, or pad each on the host",
                    type->name, type->size_bytes, overrun->size_bytes / packed_bytes);
    return is_packed;
}

/* A struct of another size, or a size that counts elements. */
static bool blame_element_size(struct text *hint, const struct overrun *overrun,
                               const struct launch_extent *extent)
{
    uint64_t bytes = fitting_bytes(overrun, extent);
    if (bytes == 1) {
        put_extent(hint, extent);
        text_printf(hint,
                    " equals the buffer's size in bytes, but an element takes %" PRIu64
                    ": one of the two is in the wrong unit",
                    overrun->element_bytes);
        return true;
    }
    if (!bytes || !overrun->type || !overrun->type->is_struct)
        return false;
    text_printf(hint,
                "'%s' takes %u bytes in the kernel, but the buffer has %" PRIu64
                " for each of %" PRIu64
                ": compare the struct's members and padding with the host's",
                overrun->type->name, overrun->type->size_bytes, bytes, extent->count);
    return true;
}

/* If the extent is the cause, each element between the buffer's end and its own has faulted. */
static bool blame_extent(struct text *hint, const struct overrun *overrun,
                         const struct launch_extent *extent)
{
    const struct fault *fault = overrun->fault;
    const uint64_t *size = overrun->scene->global_size;
    uint64_t index = (uint64_t)fault->offset / overrun->element_bytes;
    if (extent->count <= overrun->elements || index >= extent->count || size[1] * size[2] != 1 ||
        index % size[0] != fault->work_item[0])
        return false;
    uint64_t excess = extent->count - overrun->elements;
    if (fault->count % (overrun->scene->counts_work_items ? MIN(excess, size[0]) : excess))
        return false;
    put_extent(hint, extent);
    text_printf(hint, " is larger than the buffer's %" PRIu64 " element%s", overrun->elements,
                text_plural(overrun->elements));
    return true;
}

/* 96 elements under a range of 128 may as well be 128 of three quarters the size. */
static void admit_rounding(struct text *hint, const struct overrun *overrun)
{
    uint64_t group_items = overrun->scene->group_items;
    if (overrun->extent_count == 1 && group_items && overrun->elements &&
        overrun->size_bytes % overrun->element_bytes == 0 && overrun->elements % group_items &&
        DIVIDE_UP(overrun->elements, group_items) * group_items == overrun->extents[0].count)
        text_printf(hint,
                    "; or, if the range was rounded up from %" PRIu64 ", test the id against that",
                    overrun->elements);
}

static bool blame_launch(struct text *hint, struct overrun *overrun)
{
    list_extents(overrun);
    /* A limit that suits the buffer shows that its size and its elements are as intended. */
    bool is_fitting = false, is_beyond_range = false;
    const struct launch_extent *range = &overrun->extents[overrun->extent_count - 1];
    for (const struct launch_extent *extent = overrun->extents; extent < range; extent++) {
        is_fitting |= extent->count == overrun->elements;
        is_beyond_range |= extent->count > range->count;
    }
    bool is_size_blamed = !is_fitting && blame_triples(hint, overrun);
    for (const struct launch_extent *extent = overrun->extents;
         !is_fitting && !is_size_blamed && extent <= range; extent++)
        is_size_blamed = blame_element_size(hint, overrun, extent);
    if (is_size_blamed) {
        admit_rounding(hint, overrun);
        return true;
    }
    for (const struct launch_extent *extent = overrun->extents; extent < range; extent++)
        if (blame_extent(hint, overrun, extent))
            return true;
    return !is_beyond_range && blame_extent(hint, overrun, range);
}

void overrun_hint(struct text *hint, const struct fault_scene *scene, const struct fault *fault,
                  uint64_t access_bytes)
{
    const struct arg_info *arg = fault->object <= scene->kernel->arg_count
                                     ? &scene->kernel->args[fault->object - OBJECT_FIRST_ARG]
                                     : NULL;
    struct layout type;
    bool is_typed = arg && arg->arg_class != ARG_VALUE &&
                    layout_decode(arg->layout, arg->type_name, &type) && type.is_indexed &&
                    type.size_bytes >= access_bytes;
    uint64_t bytes = is_typed ? type.size_bytes : access_bytes;
    struct overrun overrun = {.scene = scene,
                              .fault = fault,
                              .type = is_typed ? &type : NULL,
                              .size_bytes = scene->object.size_bytes,
                              .element_bytes = bytes,
                              .elements = scene->object.size_bytes / bytes};
    if (arg && arg->arg_class == ARG_LOCAL && overrun.elements < scene->group_items) {
        text_printf(hint,
                    "clSetKernelArg takes the size of local memory in bytes, and these are enough "
                    "for %" PRIu64 " element%s",
                    overrun.elements, text_plural(overrun.elements));
        return;
    }
    if (arg && arg->arg_class != ARG_VALUE && arg->arg_class != ARG_LOCAL && fault->offset >= 0 &&
        blame_launch(hint, &overrun))
        return;
    int64_t within = (fault->offset % (int64_t)bytes + (int64_t)bytes) % (int64_t)bytes;
    if ((within && bytes == access_bytes) || overrun.size_bytes % bytes || !overrun.elements)
        return;
    if (bytes == access_bytes)
        text_puts(hint, "counting in elements of that size");
    else
        text_printf(hint, "counting in '%s' of %" PRIu64 " bytes", type.name, bytes);
    text_printf(hint, ", the index is %" PRId64 " and the valid ones are 0 to %" PRIu64,
                (fault->offset - within) / (int64_t)bytes, overrun.elements - 1);
}
