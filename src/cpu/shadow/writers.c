/* Notes a launch as the last that could write its buffers, for when the host reads them back. */
#include <stdio.h>
#include <string.h>

#include "cpu/shadow/contents.h"
#include "cpu/shadow/shadow.h"
#include "launch/elements.h"
#include "program/image_format.h"

static struct last_writer describe_launch(const struct launch *launch)
{
    const struct launch_request *request = &launch->request;
    struct last_writer writer = {.work_dim = request->work_dim,
                                 .enqueued = request->enqueued,
                                 .explains_gaps = launch->is_cancelled ||
                                                  launch->next_group < launch->total_groups};
    memcpy(writer.global_size, request->global_size, sizeof writer.global_size);
    snprintf(writer.kernel, sizeof writer.kernel, "%s", request->kernel->name);
    ARRAY_FOR_EACH(fault, &launch->faults)
        writer.explains_gaps |= fault->is_fatal || (KIND_BIT(fault->kind) & KINDS_OF_MEMORY) ||
                                fault->kind == KIND_BARRIER_DIVERGENCE;
    for (size_t i = 0, count = 0; i < request->kernel->arg_count && count < COUNT(writer.scalars);
         i++) {
        const struct abi_object *object = &launch->code->objects[OBJECT_FIRST_ARG + i];
        if (object->home == HOME_VALUES && (object->size_bytes == 4 || object->size_bytes == 8))
            memcpy(&writer.scalars[count++], launch->values + object->offset, sizeof(uint32_t));
    }
    return writer;
}

/* A number's type says nothing of the structs that a kernel may cast its pointer to. */
static uint64_t element_bytes_of(const struct launch *launch, size_t index)
{
    const struct arg_info *arg = &launch->request.kernel->args[index];
    size_t number = OBJECT_FIRST_ARG + index;
    if (arg->arg_class == ARG_IMAGE)
        return image_format_pixel_bytes(
            image_format_of_field(launch->objects[number].image[IMAGE_FORMAT]));
    return MAX(elements_pointee_bytes(arg->base_type_name),
               launch->code->objects[number].element_bytes);
}

/* Whether gaps that are meant, or padding, may have been copied from another argument. */
static bool may_inherit_gaps(const struct launch *launch, size_t index, uint64_t element_bytes)
{
    OWNED_BY(writers_free) struct writers sources = {0};
    if (!(launch->code->objects[OBJECT_FIRST_ARG + index].filling & FILLS_WITH_COPIES))
        return false;
    for (size_t i = 0; i < launch->request.kernel->arg_count; i++)
        if (i != index && launch->request.kernel->args[i].may_be_read)
            contents_list_writers(launch->objects[OBJECT_FIRST_ARG + i].memory.base, &sources);
    ARRAY_FOR_EACH(source, &sources.latest)
        if (source->explains_gaps || !source->element_bytes ||
            source->element_bytes > element_bytes)
            return true;
    return false;
}

void shadow_note_writers(const struct launch *launch)
{
    if (!contents_are_followed())
        return;
    const struct kernel_info *kernel = launch->request.kernel;
    struct last_writer common = describe_launch(launch);
    for (size_t i = 0; i < kernel->arg_count; i++) {
        const struct launch_object *object = &launch->objects[OBJECT_FIRST_ARG + i];
        uintptr_t start = (uintptr_t)object->memory.base;
        if (!kernel->args[i].may_be_written || !start ||
            object->entry_bytes >= object->memory.size_bytes)
            continue;
        struct last_writer writer = common;
        writer.origin = start + object->entry_bytes;
        writer.bytes = (struct stretch){writer.origin, start + object->memory.size_bytes};
        writer.element_bytes = element_bytes_of(launch, i);
        writer.explains_gaps |=
            (launch->code->objects[OBJECT_FIRST_ARG + i].filling & FILLS_LIST) ||
            may_inherit_gaps(launch, i, writer.element_bytes);
        snprintf(writer.argument, sizeof writer.argument, "%s", kernel->args[i].name);
        contents_add_writer(writer);
    }
}
