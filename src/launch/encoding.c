#include "launch/encoding.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/kinds.h"
#include "program/image_format.h"
#include "program/sources.h"

#define PUT_NUMBERS(record, tag, array)                                                            \
    record_put(record, tag, (struct bytes){(const char *)(array), sizeof(array)})
#define GET_NUMBERS(record, tag, array) get_exactly(record, tag, array, sizeof(array))

/* ---- Writing ---- */

static void encode_arg(const struct value_arg *arg, struct text *record)
{
    struct text inner = {0};
    record_put_number(&inner, LAUNCH_ARG_SIZE, arg->size_bytes);
    if (arg->bytes)
        record_put(&inner, LAUNCH_ARG_BYTES, (struct bytes){arg->bytes, arg->size_bytes});
    record_put_number(&inner, LAUNCH_ARG_SAMPLER, arg->sampler);
    PUT_NUMBERS(&inner, LAUNCH_ARG_IMAGE, arg->image);
    record_put_number(&inner, LAUNCH_ARG_IS_READ_ONLY, arg->is_read_only);
    record_put_number(&inner, LAUNCH_ARG_IS_WRITE_ONLY, arg->is_write_only);
    record_put_number(&inner, LAUNCH_ARG_IS_SVM, arg->is_svm);
    record_put_number(&inner, LAUNCH_ARG_ENTRY, arg->entry_bytes);
    record_put_number(&inner, LAUNCH_ARG_BLOCK, arg->block);
    record_put_number(&inner, LAUNCH_ARG_OFFSET, arg->offset);
    record_put_record(record, LAUNCH_ARG, &inner);
}

void value_encode_block(const struct value_block *block, unsigned tag, struct text *record)
{
    struct text inner = {0};
    record_put_number(&inner, LAUNCH_BLOCK_ADDRESS, block->address);
    if (block->unset.count)
        record_put(&inner, LAUNCH_BLOCK_UNSET,
                   (struct bytes){(const char *)block->unset.items,
                                  block->unset.count * sizeof *block->unset.items});
    if (block->bytes)
        record_put(&inner, LAUNCH_BLOCK_BYTES, (struct bytes){block->bytes, block->size_bytes});
    record_put_record(record, tag, &inner);
}

void value_encode(const struct launch_value *value, struct text *record)
{
    const struct program *program = value->program;
    record_put(record, LAUNCH_BINARY, (struct bytes){program->binary, program->binary_bytes});
    record_put(record, LAUNCH_SOURCES, bytes_of_text(&program->sources));
    record_put(record, LAUNCH_RECIPE, bytes_of_text(&program->recipe));
    record_put_string(record, LAUNCH_KERNEL, value->kernel->name);
    record_put_string(record, LAUNCH_DEVICE, value->device ? value->device : "");
    record_put_number(record, LAUNCH_WORK_DIM, value->work_dim);
    PUT_NUMBERS(record, LAUNCH_GLOBAL_OFFSET, value->global_offset);
    PUT_NUMBERS(record, LAUNCH_GLOBAL_SIZE, value->global_size);
    PUT_NUMBERS(record, LAUNCH_LOCAL_SIZE, value->local_size);
    for (size_t i = 0; i < value->arg_count; i++)
        encode_arg(&value->args[i], record);
    record_put(record, LAUNCH_VARIABLES, bytes_of_text(&value->variables));
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (value->optional_checks & KIND_BIT(kind))
            record_put_string(record, LAUNCH_CHECK, kind_name(kind));
    record_put_number(record, LAUNCH_KERNEL_TIMEOUT_NS, value->kernel_timeout_ns);
    record_put_number(record, LAUNCH_SAME_VALUE_RACES, value->same_value_races);
    if (value->imitated.length)
        record_put(record, LAUNCH_IMITATED, bytes_of_text(&value->imitated));
    ARRAY_FOR_EACH(block, &value->blocks)
        value_encode_block(block, LAUNCH_BLOCK, record);
}

/* ---- Reading ---- */

static bool get_exactly(struct bytes record, unsigned tag, void *out, size_t size_bytes)
{
    struct bytes field = record_get(record, tag);
    if (field.size == size_bytes)
        memcpy(out, field.data, size_bytes);
    return field.size == size_bytes;
}

static bool decode_range(struct bytes record, struct launch_value *value)
{
    uint64_t work_dim = record_get_number(record, LAUNCH_WORK_DIM), items = 1;
    if (work_dim < 1 || work_dim > 3 ||
        !GET_NUMBERS(record, LAUNCH_GLOBAL_OFFSET, value->global_offset) ||
        !GET_NUMBERS(record, LAUNCH_GLOBAL_SIZE, value->global_size) ||
        !GET_NUMBERS(record, LAUNCH_LOCAL_SIZE, value->local_size))
        return false;
    value->work_dim = (unsigned)work_dim;
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t size = value->global_size[dim], local = value->local_size[dim],
                 offset = value->global_offset[dim];
        if (!size || offset > UINT64_MAX - size || __builtin_mul_overflow(items, size, &items) ||
            !local != !value->local_size[0] ||
            (dim >= work_dim && (size > 1 || local > 1 || offset)))
            return false;
    }
    return true;
}

bool value_decode_block(struct bytes record, struct value_block *block)
{
    struct bytes bytes = record_get(record, LAUNCH_BLOCK_BYTES),
                 unset = record_get(record, LAUNCH_BLOCK_UNSET);
    *block = (struct value_block){.size_bytes = bytes.size,
                                  .address = record_get_number(record, LAUNCH_BLOCK_ADDRESS),
                                  .bytes = alloc_copy(bytes.data, bytes.size)};
    struct stretch last = {0}, next;
    for (size_t at = 0; at + sizeof next <= unset.size; at += sizeof next, last = next) {
        memcpy(&next, unset.data + at, sizeof next);
        if (next.start < last.end || next.start >= next.end || next.end > bytes.size)
            return false;
        stretches_append(&block->unset, next.start, next.end);
    }
    return block->bytes && block->address <= UINT64_MAX - block->size_bytes;
}

static bool is_sound_image(const struct value_arg *arg)
{
    const uint64_t *image = arg->image;
    size_t pixel_bytes = image_format_pixel_bytes(image_format_of_field(image[IMAGE_FORMAT]));
    if (!pixel_bytes || !image[IMAGE_WIDTH] || !image[IMAGE_HEIGHT] || !image[IMAGE_DEPTH])
        return false;
    size_t row_bytes = saturating_multiply(image[IMAGE_WIDTH], pixel_bytes);
    size_t slice_bytes = saturating_add(
        saturating_multiply(image[IMAGE_HEIGHT] - 1, image[IMAGE_ROW_PITCH]), row_bytes);
    size_t all_bytes = saturating_add(
        saturating_multiply(image[IMAGE_DEPTH] - 1, image[IMAGE_SLICE_PITCH]), slice_bytes);
    return all_bytes <= arg->size_bytes && image[IMAGE_ROW_PITCH] >= row_bytes &&
           (image[IMAGE_DEPTH] == 1 || image[IMAGE_SLICE_PITCH] >= slice_bytes);
}

static bool is_sound_memory(const struct launch_value *value, size_t index)
{
    const struct value_arg *arg = &value->args[index];
    bool is_indirect = index >= value->kernel->arg_count,
         is_image = !is_indirect && value->kernel->args[index].arg_class == ARG_IMAGE;
    if (!arg->block || arg->block > value->blocks.count)
        return !arg->block && !arg->size_bytes && !arg->is_svm && !is_image && !is_indirect;
    const struct value_block *block = value_block_of(value, arg);
    if (!arg->size_bytes || arg->size_bytes > block->size_bytes ||
        arg->offset > block->size_bytes - arg->size_bytes)
        return false;
    if (arg->is_svm)
        return block->address && !is_image && arg->entry_bytes <= arg->size_bytes;
    return !is_indirect && !arg->entry_bytes && (!is_image || is_sound_image(arg));
}

static bool decode_arg(struct bytes record, struct launch_value *value, size_t index)
{
    struct value_arg *arg = &value->args[index];
    *arg = (struct value_arg){.size_bytes = record_get_number(record, LAUNCH_ARG_SIZE)};
    if (value_is_memory(value, index)) {
        GET_NUMBERS(record, LAUNCH_ARG_IMAGE, arg->image);
        arg->is_read_only = record_get_number(record, LAUNCH_ARG_IS_READ_ONLY);
        arg->is_write_only = record_get_number(record, LAUNCH_ARG_IS_WRITE_ONLY);
        arg->is_svm = record_get_number(record, LAUNCH_ARG_IS_SVM);
        arg->entry_bytes = record_get_number(record, LAUNCH_ARG_ENTRY);
        arg->block = record_get_number(record, LAUNCH_ARG_BLOCK);
        arg->offset = record_get_number(record, LAUNCH_ARG_OFFSET);
        return is_sound_memory(value, index);
    }
    const struct arg_info *declared = &value->kernel->args[index];
    arg->sampler = (uint32_t)record_get_number(record, LAUNCH_ARG_SAMPLER);
    if (declared->arg_class != ARG_VALUE)
        return true;
    struct bytes bytes = record_get(record, LAUNCH_ARG_BYTES);
    arg->bytes = alloc_copy(bytes.data, bytes.size);
    return arg->bytes && bytes.size == arg->size_bytes && bytes.size == declared->size_bytes;
}

static bool decode_memory(struct bytes record, struct launch_value *value, struct text *problem)
{
    struct bytes rest = record, field;
    while (record_next(&rest, LAUNCH_BLOCK, &field))
        if (!ARRAY_PUSH(&value->blocks, (struct value_block){0}) ||
            !value_decode_block(field, &value->blocks.items[value->blocks.count - 1]) ||
            !value->blocks.items[value->blocks.count - 1].size_bytes) {
            text_printf(problem, "block %zu of its memory is malformed", value->blocks.count);
            return false;
        }
    rest = record;
    for (size_t i = 0; i < value->arg_count; i++)
        if (!record_next(&rest, LAUNCH_ARG, &field) || !decode_arg(field, value, i)) {
            text_printf(problem, "its argument %zu is missing or malformed", i);
            return false;
        }
    return true;
}

static void append_field(struct text *text, struct bytes record, unsigned tag)
{
    struct bytes field = record_get(record, tag);
    text_append(text, field.data, field.size);
}

static struct launch_value *decode_program(struct bytes record, struct text *problem)
{
    struct bytes binary = record_get(record, LAUNCH_BINARY);
    struct program *program;
    OWNED struct text log = {0};
    if (program_from_binary(binary.data, binary.size, &program, &log) != BUILD_OK) {
        text_puts(problem, "its program cannot be read");
        return NULL;
    }
    append_field(&program->sources, record, LAUNCH_SOURCES);
    append_field(&program->recipe, record, LAUNCH_RECIPE);
    const struct kernel_info *kernel =
        program_find_kernel(program, record_get(record, LAUNCH_KERNEL).data);
    size_t count = record_count(record, LAUNCH_ARG);
    struct launch_value *value =
        kernel ? value_create(program, kernel, count - MIN(count, kernel->arg_count)) : NULL;
    if (!value)
        text_puts(problem, kernel ? "memory ran out" : "its program does not have its kernel");
    program_destroy(program);
    return value;
}

static void decode_settings(struct bytes record, struct launch_value *value)
{
    enum kind kind;
    for (struct bytes rest = record, name; record_next(&rest, LAUNCH_CHECK, &name);)
        if (kind_from_name(name.data, &kind))
            value->optional_checks |= KIND_BIT(kind) & KINDS_OPTIONAL;
    value->kernel_timeout_ns = record_get_number(record, LAUNCH_KERNEL_TIMEOUT_NS);
    value->same_value_races = record_get_number(record, LAUNCH_SAME_VALUE_RACES);
    append_field(&value->imitated, record, LAUNCH_IMITATED);
}

struct launch_value *value_decode(struct bytes record, struct text *problem)
{
    if (!record_is_whole(record)) {
        text_puts(problem, "its fields are malformed");
        return NULL;
    }
    struct launch_value *value = decode_program(record, problem);
    if (!value)
        return NULL;
    value->device = alloc_string(record_get(record, LAUNCH_DEVICE).data);
    append_field(&value->variables, record, LAUNCH_VARIABLES);
    decode_settings(record, value);
    if (!decode_range(record, value))
        text_puts(problem, "its range is malformed");
    else if (decode_memory(record, value, problem))
        return value;
    value_destroy(value);
    return NULL;
}
