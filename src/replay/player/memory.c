/* Each block becomes one buffer or SVM allocation, of which the arguments are parts. An image gets
 * memory of its own. */
#include "base/alloc.h"
#include "base/settings.h"
#include "launch/objects.h"
#include "replay/player/player.h"

static enum arg_class class_of(const struct launch_value *value, size_t index)
{
    return index < value->kernel->arg_count ? value->kernel->args[index].arg_class : ARG_GLOBAL;
}

static bool is_buffer(const struct launch_value *value, size_t index)
{
    return value->args[index].block && !value->args[index].is_svm &&
           class_of(value, index) != ARG_IMAGE;
}

/* ---- Making objects ---- */

/* A block is read-only, or write-only, only if each argument in it is. */
static cl_mem_flags flags_of_block(const struct launch_value *value, uint64_t number)
{
    cl_mem_flags flags = 0;
    for (size_t i = 0; i < value->arg_count; i++)
        flags |= value->args[i].block == number ? value_access_of(&value->args[i]) : 0;
    return flags == CL_MEM_READ_ONLY || flags == CL_MEM_WRITE_ONLY ? flags : CL_MEM_READ_WRITE;
}

static void allocate_svm(struct player *player, size_t index)
{
    const struct value_block *block = &player->value->blocks.items[index];
    void *svm =
        clSVMAlloc(player->context, flags_of_block(player->value, index + 1), block->size_bytes, 0);
    player_check(svm ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocate the launch's SVM");
    player->old_addresses[index] = block->address;
    player->new_addresses[index] = (uintptr_t)svm;
}

static cl_mem create_buffer(struct player *player, const struct value_arg *arg)
{
    const struct value_block *block = value_block_of(player->value, arg);
    cl_mem *whole = &player->buffers[arg->block - 1];
    void *svm = (void *)player->new_addresses[arg->block - 1];
    cl_mem_flags flags = flags_of_block(player->value, arg->block),
                 own_flags = value_access_of(arg);
    cl_int status = CL_SUCCESS;
    if (!*whole)
        *whole = clCreateBuffer(player->context, flags | (svm ? CL_MEM_USE_HOST_PTR : 0),
                                block->size_bytes, svm, &status);
    player_check(status, "make one of the launch's buffers");
    if (arg->size_bytes == block->size_bytes && own_flags == flags) {
        clRetainMemObject(*whole);
        return *whole;
    }
    cl_mem part = clCreateSubBuffer(*whole, own_flags, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){arg->offset, arg->size_bytes}, &status);
    player_check(status, "make one of the launch's sub-buffers");
    return part;
}

static cl_mem create_image(struct player *player, size_t index)
{
    struct value_image image = value_image_of(player->value, index);
    cl_int status = CL_SUCCESS;
    if (image.description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        image.description.buffer =
            clCreateBuffer(player->context, CL_MEM_READ_WRITE, image.packed_bytes, NULL, &status);
    cl_mem_flags flags = value_access_of(&player->value->args[index]);
    cl_mem handle =
        clCreateImage(player->context, flags, &image.format, &image.description, NULL, &status);
    player_check(status, "make one of the launch's images");
    if (image.description.buffer)
        clReleaseMemObject(image.description.buffer);
    return handle;
}

static cl_sampler create_sampler(struct player *player, uint32_t bits)
{
    struct value_sampler modes = value_sampler_of(bits);
    cl_int status;
    cl_sampler sampler = clCreateSampler(player->context, modes.is_normalized, modes.addressing,
                                         modes.filter, &status);
    player_check(status, "make one of the launch's samplers");
    return sampler;
}

void player_create_memory(struct player *player)
{
    const struct launch_value *value = player->value;
    player->buffers = (cl_mem *)alloc_array(value->blocks.count, sizeof(cl_mem));
    player->old_addresses = alloc_array(value->blocks.count, sizeof(uint64_t));
    player->new_addresses = alloc_array(value->blocks.count, sizeof(uint64_t));
    player->handles = (void **)alloc_array(value->arg_count, sizeof(void *));
    for (size_t i = 0; i < value->blocks.count; i++)
        if (value->blocks.items[i].address)
            allocate_svm(player, i);
    for (size_t i = 0; i < value->arg_count; i++) {
        if (value_first_alias(value, i) != i)
            continue;
        if (class_of(value, i) == ARG_SAMPLER)
            player->handles[i] = create_sampler(player, value->args[i].sampler);
        else if (class_of(value, i) == ARG_IMAGE)
            player->handles[i] = create_image(player, i);
        else if (is_buffer(value, i))
            player->handles[i] = create_buffer(player, &value->args[i]);
    }
    ARRAY_FOR_EACH(block, &value->blocks)
        value_relocate(value, player->old_addresses, player->new_addresses, block->bytes,
                       block->size_bytes);
}

void player_release_memory(struct player *player)
{
    const struct launch_value *value = player->value;
    for (size_t i = 0; i < value->arg_count; i++)
        if (class_of(value, i) == ARG_SAMPLER)
            clReleaseSampler(player->handles[i]);
        else if (player->handles[i])
            clReleaseMemObject(player->handles[i]);
    for (size_t i = 0; i < value->blocks.count; i++) {
        if (player->buffers[i])
            clReleaseMemObject(player->buffers[i]);
        if (player->new_addresses[i])
            clSVMFree(player->context, (void *)player->new_addresses[i]);
    }
    free((void *)player->buffers);
    free(player->old_addresses);
    free(player->new_addresses);
    free((void *)player->handles);
}

/* ---- Arguments ---- */

static void *svm_pointer_of(const struct player *player, const struct value_arg *arg)
{
    return (void *)(player->new_addresses[arg->block - 1] + arg->offset + arg->entry_bytes);
}

static cl_int set_argument(const struct player *player, cl_uint index)
{
    const struct launch_value *value = player->value;
    const struct value_arg *arg = &value->args[index];
    if (arg->is_svm)
        return clSetKernelArgSVMPointer(player->kernel, index, svm_pointer_of(player, arg));
    if (arg->bytes)
        value_relocate(value, player->old_addresses, player->new_addresses, arg->bytes,
                       arg->size_bytes);
    if (class_of(value, index) == ARG_VALUE || class_of(value, index) == ARG_LOCAL)
        return clSetKernelArg(player->kernel, index, arg->size_bytes, arg->bytes);
    return clSetKernelArg(player->kernel, index, sizeof(void *),
                          (void *)&player->handles[value_first_alias(value, index)]);
}

void player_set_arguments(struct player *player)
{
    const struct launch_value *value = player->value;
    cl_uint count = 0;
    clGetKernelInfo(player->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != value->kernel->arg_count)
        player_fail(PLAYER_BAD_INPUT, "the kernel takes %u arguments, but the launch has %u", count,
                    value->kernel->arg_count);
    for (cl_uint i = 0; i < count; i++)
        if (set_argument(player, i))
            player_fail(PLAYER_BAD_INPUT, "the kernel does not take the launch's argument %u", i);
    size_t indirect_count = value->arg_count - count;
    OWNED void **indirect = (void **)alloc_array(indirect_count, sizeof(void *));
    for (size_t i = 0; i < indirect_count; i++)
        indirect[i] = svm_pointer_of(player, &value->args[count + i]);
    if (indirect_count)
        player_check(clSetKernelExecInfo(player->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                         indirect_count * sizeof(void *), (void *)indirect),
                     "take the launch's SVM");
}

/* ---- Contents ---- */

/* Bytes that had no value are left without one, if a check would notice. */
static const struct stretches *skipped_in(const struct value_block *block)
{
    static const struct stretches none;
    return settings_is_checking(KIND_UNINITIALIZED_READ) ? &block->unset : &none;
}

static void write_block(const struct player *player, size_t index)
{
    const struct value_block *block = &player->value->blocks.items[index];
    char *svm = (char *)player->new_addresses[index];
    for (struct stretch part = {0};
         (svm || player->buffers[index]) &&
         stretches_next_gap(skipped_in(block), block->size_bytes, &part);) {
        size_t size_bytes = part.end - part.start;
        const char *bytes = block->bytes + part.start;
        player_check(svm ? clEnqueueSVMMemcpy(player->queue, CL_TRUE, svm + part.start, bytes,
                                              size_bytes, 0, NULL, NULL)
                         : clEnqueueWriteBuffer(player->queue, player->buffers[index], CL_TRUE,
                                                part.start, size_bytes, bytes, 0, NULL, NULL),
                     "write the launch's memory");
    }
}

static void write_pixels(const struct player *player, size_t index, const size_t origin[3],
                         const size_t region[3], const char *pixels)
{
    player_check(clEnqueueWriteImage(player->queue, player->handles[index], CL_TRUE, origin, region,
                                     0, 0, pixels, 0, NULL, NULL),
                 "write one of the launch's images");
}

static void write_set_pixels(const struct player *player, size_t index, uint64_t row)
{
    struct value_image image = value_image_of(player->value, index);
    const struct value_arg *arg = &player->value->args[index];
    const struct value_block *block = value_block_of(player->value, arg);
    uint64_t start = value_row_offset(arg, row), end = start + image.region[0] * image.pixel_bytes;
    for (struct stretch part = {start, start}; stretches_next_gap(&block->unset, end, &part);) {
        size_t first = (part.start - start) / image.pixel_bytes,
               past = DIVIDE_UP(part.end - start, image.pixel_bytes);
        write_pixels(player, index, (size_t[]){first, row % image.region[1], row / image.region[1]},
                     (size_t[]){past - first, 1, 1},
                     block->bytes + start + first * image.pixel_bytes);
    }
}

static void write_image(const struct player *player, size_t index)
{
    struct value_image image = value_image_of(player->value, index);
    const struct value_arg *arg = &player->value->args[index];
    const struct value_block *block = value_block_of(player->value, arg);
    if (skipped_in(block)->count) {
        for (uint64_t row = 0; row < image.region[1] * image.region[2]; row++)
            write_set_pixels(player, index, row);
        return;
    }
    OWNED char *packed = alloc_zeroed(image.packed_bytes);
    value_pack_image(arg, block->bytes, packed);
    write_pixels(player, index, (size_t[3]){0}, image.region, packed);
}

void player_write_inputs(struct player *player)
{
    for (size_t i = 0; i < player->value->blocks.count; i++)
        write_block(player, i);
    for (size_t i = 0; i < player->value->arg_count; i++)
        if (class_of(player->value, i) == ARG_IMAGE && player->handles[i])
            write_image(player, i);
}

static void read_block(const struct player *player, size_t index, struct value_block *out)
{
    const struct value_block *block = &player->value->blocks.items[index];
    const void *svm = (const void *)player->new_addresses[index];
    *out = (struct value_block){.size_bytes = block->size_bytes,
                                .bytes = alloc_copy(block->bytes, block->size_bytes)};
    if (svm || player->buffers[index])
        player_check(svm ? clEnqueueSVMMemcpy(player->queue, CL_TRUE, out->bytes, svm,
                                              out->size_bytes, 0, NULL, NULL)
                         : clEnqueueReadBuffer(player->queue, player->buffers[index], CL_TRUE, 0,
                                               out->size_bytes, out->bytes, 0, NULL, NULL),
                     "read the launch's results");
    value_relocate(player->value, player->new_addresses, player->old_addresses, out->bytes,
                   out->size_bytes);
}

static void read_image(const struct player *player, size_t index, struct value_block *out)
{
    struct value_image image = value_image_of(player->value, index);
    OWNED char *packed = alloc_zeroed(image.packed_bytes);
    player_check(clEnqueueReadImage(player->queue, player->handles[index], CL_TRUE, (size_t[3]){0},
                                    image.region, 0, 0, packed, 0, NULL, NULL),
                 "read the launch's results");
    value_unpack_image(&player->value->args[index], packed, out->bytes);
}

struct value_block *player_read_results(struct player *player)
{
    const struct launch_value *value = player->value;
    struct value_block *blocks = alloc_array(value->blocks.count, sizeof *blocks);
    for (size_t i = 0; i < value->blocks.count; i++)
        read_block(player, i, &blocks[i]);
    for (size_t i = 0; i < value->arg_count; i++)
        if (class_of(value, i) == ARG_IMAGE && player->handles[i] && !value->args[i].is_read_only)
            read_image(player, i, &blocks[value->args[i].block - 1]);
    return blocks;
}
