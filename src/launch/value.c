#include "launch/value.h"

#include "base/alloc.h"
#include "base/box.h"

struct launch_value *value_create(const struct program *program, const struct kernel_info *kernel,
                                  size_t indirect_count)
{
    struct launch_value *value = alloc_zeroed(sizeof *value);
    struct value_arg *args = alloc_array(kernel->arg_count + indirect_count, sizeof *args);
    if (!value || !args) {
        free(value);
        free(args);
        return NULL;
    }
    *value = (struct launch_value){.program = program_hold(program),
                                   .kernel = kernel,
                                   .work_dim = 1,
                                   .global_size = {1, 1, 1},
                                   .arg_count = kernel->arg_count + indirect_count,
                                   .args = args};
    return value;
}

void value_destroy(struct launch_value *value)
{
    if (!value)
        return;
    for (size_t i = 0; i < value->arg_count; i++)
        free(value->args[i].bytes);
    ARRAY_FOR_EACH(block, &value->blocks) {
        free(block->bytes);
        ARRAY_FREE(&block->unset);
    }
    ARRAY_FREE(&value->blocks);
    text_free(&value->variables);
    text_free(&value->imitated);
    program_destroy(value->program);
    free(value->args);
    free(value->device);
    free(value);
}

void value_destroy_owned(struct launch_value **value)
{
    value_destroy(*value);
}

bool value_is_memory(const struct launch_value *value, size_t index)
{
    if (index >= value->kernel->arg_count)
        return true;
    enum arg_class arg_class = value->kernel->args[index].arg_class;
    return arg_class == ARG_GLOBAL || arg_class == ARG_CONSTANT || arg_class == ARG_IMAGE;
}

bool value_may_write(const struct launch_value *value, size_t index)
{
    return value_is_memory(value, index) && value->args[index].size_bytes &&
           (index >= value->kernel->arg_count || value->kernel->args[index].may_be_written);
}

bool value_may_write_block(const struct launch_value *value, uint64_t block)
{
    for (size_t i = 0; i < value->arg_count; i++)
        if (value->args[i].block == block && value_may_write(value, i))
            return true;
    return false;
}

static int compare_places(const void *one, const void *other)
{
    const struct value_arg *a = *(struct value_arg *const *)one,
                           *b = *(struct value_arg *const *)other;
    if (a->owner != b->owner)
        return a->owner > b->owner ? 1 : -1;
    return (a->start > b->start) - (a->start < b->start);
}

bool value_lay_out(struct launch_value *value)
{
    OWNED struct value_arg **sorted =
        (struct value_arg **)alloc_array(value->arg_count, sizeof(struct value_arg *));
    if (!sorted || !ARRAY_RESERVE(&value->blocks, value->arg_count))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < value->arg_count; i++)
        if (value_is_memory(value, i) && value->args[i].size_bytes)
            sorted[count++] = &value->args[i];
    qsort((void *)sorted, count, sizeof(struct value_arg *), compare_places);
    const struct value_arg *first = NULL;
    struct value_block *block = NULL;
    for (size_t i = 0; i < count; i++) {
        struct value_arg *arg = sorted[i];
        if (!first || arg->owner != first->owner ||
            arg->start - first->start >= block->size_bytes) {
            first = arg;
            block = &value->blocks.items[value->blocks.count++];
            *block = (struct value_block){0};
        }
        arg->block = value->blocks.count;
        arg->offset = arg->start - first->start;
        block->size_bytes = MAX(block->size_bytes, arg->offset + arg->size_bytes);
        if (arg->is_svm)
            block->address = first->start;
    }
    return true;
}

uint64_t value_total_bytes(const struct launch_value *value)
{
    uint64_t total_bytes = 0;
    ARRAY_FOR_EACH(block, &value->blocks)
        total_bytes = saturating_add(total_bytes, block->size_bytes);
    return total_bytes;
}

bool value_allocate(struct launch_value *value)
{
    ARRAY_FOR_EACH(block, &value->blocks)
        if (!(block->bytes = alloc_zeroed(block->size_bytes)))
            return false;
    return true;
}

void value_relocate(const struct launch_value *value, const uint64_t *from, const uint64_t *to,
                    char *bytes, size_t size_bytes)
{
    uint64_t lowest = UINT64_MAX, highest = 0, word;
    for (size_t i = 0; i < value->blocks.count; i++)
        if (from[i]) {
            lowest = MIN(lowest, from[i]);
            highest = MAX(highest, from[i] + value->blocks.items[i].size_bytes);
        }
    for (size_t at = 0; highest && at + sizeof word <= size_bytes; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        for (size_t i = 0; word >= lowest && word <= highest && i < value->blocks.count; i++) {
            uint64_t offset = word - from[i], moved = to[i] + offset;
            if (!from[i] || offset > value->blocks.items[i].size_bytes)
                continue;
            memcpy(bytes + at, &moved, sizeof moved);
            /* A pointer to the end of one block may be to the start of another, which wins. */
            if (offset < value->blocks.items[i].size_bytes)
                break;
        }
    }
}
