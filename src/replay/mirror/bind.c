#include "base/alloc.h"
#include "cpu/shadow/contents.h"
#include "program/image_format.h"
#include "program/limits.h"
#include "replay/mirror/mirror.h"

static uint8_t *place_block(struct value_block *block, const struct mirror_plan *plan)
{
    uint8_t *padded =
        alloc_aligned(BUFFER_ALIGNMENT, block->size_bytes + 2 * (size_t)BUFFER_PADDING_BYTES);
    uint8_t *base = memcpy(padded + BUFFER_PADDING_BYTES, block->bytes, block->size_bytes);
    free(block->bytes);
    block->bytes = NULL;
    contents_add(base, block->size_bytes, true);
    uint8_t *tags = plan->ignores_unset ? NULL : contents_tags(base, block->size_bytes);
    ARRAY_FOR_EACH(part, &block->unset)
        if (tags)
            memset(tags + part->start, TAG_UNKNOWN, part->end - part->start);
    return base;
}

static void place_blocks(struct launch_value *value, const struct mirror_plan *plan,
                         struct bound_launch *bound)
{
    size_t count = value->blocks.count;
    bound->bases = (uint8_t **)alloc_array(count, sizeof(uint8_t *));
    bound->old_addresses = alloc_array(count, sizeof(uint64_t));
    bound->new_addresses = alloc_array(count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        bound->bases[i] = place_block(&value->blocks.items[i], plan);
        bound->old_addresses[i] = value->blocks.items[i].address;
        bound->new_addresses[i] = bound->old_addresses[i] ? (uintptr_t)bound->bases[i] : 0;
    }
    for (size_t i = 0; i < count; i++)
        value_relocate(value, bound->old_addresses, bound->new_addresses, (char *)bound->bases[i],
                       value->blocks.items[i].size_bytes);
}

static struct launch_memory memory_of(const struct bound_launch *bound, const struct value_arg *arg)
{
    return (struct launch_memory){arg->block ? bound->bases[arg->block - 1] + arg->offset : NULL,
                                  arg->size_bytes, arg->is_read_only,
                                  .is_write_only = arg->is_write_only};
}

static void bind_arguments(struct launch_value *value, struct bound_launch *bound)
{
    unsigned count = value->kernel->arg_count;
    struct launch_arg *args = alloc_array(count, sizeof *args);
    struct launch_memory *indirect = alloc_array(value->arg_count - count, sizeof *indirect);
    for (unsigned i = 0; i < count; i++) {
        const struct value_arg *arg = &value->args[i];
        if (arg->bytes)
            value_relocate(value, bound->old_addresses, bound->new_addresses, arg->bytes,
                           arg->size_bytes);
        args[i] = (struct launch_arg){.value = arg->bytes,
                                      .memory = memory_of(bound, arg),
                                      .offset_bytes = arg->entry_bytes,
                                      .local_bytes = arg->size_bytes,
                                      .sampler = arg->sampler};
        memcpy(args[i].image, arg->image, sizeof arg->image);
    }
    for (size_t i = count; i < value->arg_count; i++)
        indirect[i - count] = memory_of(bound, &value->args[i]);
    bound->request.args = args;
    bound->request.indirect = indirect;
    bound->request.indirect_count = value->arg_count - count;
}

static const char *find_obstacle(const struct launch_value *value)
{
    const uint64_t *local = value->local_size;
    double local_bytes = (double)value->kernel->local_bytes;
    if ((double)local[0] * (double)local[1] * (double)local[2] > (double)LIMIT_WORK_GROUP_ITEMS)
        return "its work-groups are too large for Belay's device";
    for (unsigned i = 0; i < value->kernel->arg_count; i++) {
        enum arg_class arg_class = value->kernel->args[i].arg_class;
        cl_image_format format = image_format_of_field(value->args[i].image[IMAGE_FORMAT]);
        size_t pixel_bytes;
        local_bytes += arg_class == ARG_LOCAL ? (double)value->args[i].size_bytes : 0;
        if (arg_class == ARG_IMAGE &&
            image_format_check(&format, CL_MEM_OBJECT_IMAGE2D, &pixel_bytes))
            return "Belay's device does not have the format of one of its images";
    }
    return local_bytes > (double)LIMIT_LOCAL_BYTES
               ? "it needs more local memory than Belay's device has"
               : NULL;
}

const char *bind_launch(struct launch_value *value, const struct mirror_plan *plan,
                        struct bound_launch *bound)
{
    if (!value->kernel->sees_groups)
        memset(value->local_size, 0, sizeof value->local_size);
    const char *obstacle = find_obstacle(value);
    if (obstacle)
        return obstacle;
    struct launch_request *request = &bound->request;
    *request = (struct launch_request){.executable = executable_create(value->program),
                                       .kernel = value->kernel,
                                       .work_dim = value->work_dim};
    memcpy(request->global_offset, value->global_offset, sizeof request->global_offset);
    memcpy(request->global_size, value->global_size, sizeof request->global_size);
    memcpy(request->local_size, value->local_size, sizeof request->local_size);
    place_blocks(value, plan, bound);
    bind_arguments(value, bound);
    return NULL;
}

void bind_put_results(const struct launch_value *value, const struct mirror_plan *plan,
                      const struct bound_launch *bound, struct text *reply)
{
    for (size_t i = 0; i < value->blocks.count; i++) {
        uint64_t size_bytes = value->blocks.items[i].size_bytes;
        bool is_written = value_may_write_block(value, i + 1),
             is_wanted = is_written && plan->wants_bytes;
        char *bytes = (char *)bound->bases[i];
        const uint8_t *tags = is_written ? contents_tags(bytes, size_bytes) : NULL;
        OWNED struct stretches unset = {0};
        if (tags)
            stretches_append_tagged(&unset, tags, size_bytes);
        if (is_wanted)
            value_relocate(value, bound->new_addresses, bound->old_addresses, bytes, size_bytes);
        record_put(reply, MIRROR_BLOCK, (struct bytes){bytes, is_wanted ? size_bytes : 0});
        record_put(reply, MIRROR_UNSET,
                   (struct bytes){unset.count ? (const char *)unset.items : "",
                                  unset.count * sizeof *unset.items});
        OWNED_BY(writers_free) struct writers writers = {0};
        contents_list_writers(bytes, &writers);
        record_put(reply, MIRROR_WRITERS,
                   (struct bytes){writers.latest.count ? (const char *)writers.latest.items : "",
                                  writers.latest.count * sizeof *writers.latest.items});
    }
}
