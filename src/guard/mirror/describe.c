#include "guard/mirror/copy.h"
#include "guard/objects/query.h"
#include "guard/objects/svm.h"
#include "launch/objects.h"

static void *handle_in(const struct kept_value *value)
{
    return value->bytes && value->size_bytes == sizeof(void *) ? (void *)word_at(value->bytes, 0)
                                                               : NULL;
}

/* ---- From the records ---- */

static const char *describe_svm(uintptr_t address, struct value_arg *out)
{
    const struct guarded_svm *block = address ? svm_find(address) : NULL;
    if (block)
        *out = (struct value_arg){.size_bytes = block->size_bytes,
                                  .is_svm = true,
                                  .entry_bytes = address - block->start,
                                  .start = block->start};
    return block || !address ? NULL : "an argument points to memory that is in no SVM allocation";
}

static const char *describe_mem(struct launch_copy *copy, const struct guarded_arg *arg,
                                unsigned index)
{
    bool is_image = copy->value->kernel->args[index].arg_class == ARG_IMAGE;
    struct record *object = record_find(handle_in(&arg->value));
    if (!handle_in(&arg->value) && !is_image)
        return NULL;
    struct guarded_mem *mem = (struct guarded_mem *)object;
    if (!object || object->type != OBJECT_MEM || object->is_dead || !mem->size_bytes ||
        is_image != (mem->image.pixel_bytes > 0) ||
        (is_image && mem->image.type != value_image_type(&copy->value->kernel->args[index])))
        return "Belay does not know one of its memory objects";
    copy->mems[index] = record_hold(object);
    copy->value->args[index] = (struct value_arg){.size_bytes = mem->size_bytes,
                                                  .is_read_only = mem->flags & CL_MEM_READ_ONLY,
                                                  .is_write_only = mem->flags & CL_MEM_WRITE_ONLY,
                                                  .owner = (uintptr_t)mem->root,
                                                  .start = mem->offset};
    return NULL;
}

static const char *describe_arg(struct launch_copy *copy, const struct guarded_arg *arg,
                                unsigned index)
{
    const struct arg_info *declared = &copy->value->kernel->args[index];
    struct value_arg *out = &copy->value->args[index];
    if (!arg->is_set || guard.may_miss_values)
        return "the application may set arguments through an extension";
    if (value_is_memory(copy->value, index))
        return arg->is_svm ? describe_svm(arg->svm_address, out) : describe_mem(copy, arg, index);
    if (declared->arg_class != ARG_SAMPLER)
        out->size_bytes = arg->value.size_bytes;
    if (declared->arg_class != ARG_VALUE)
        return NULL;
    if (!arg->value.bytes || arg->value.size_bytes != declared->size_bytes)
        return "Belay's compiler and the driver's disagree about its arguments";
    out->bytes = alloc_copy(arg->value.bytes, arg->value.size_bytes);
    return out->bytes ? NULL : "memory ran out";
}

static const struct kept_value *find_svm_list(const struct guarded_kernel *kernel)
{
    static const struct kept_value none;
    ARRAY_FOR_EACH(info, &kernel->exec_info)
        if (info->name == CL_KERNEL_EXEC_INFO_SVM_PTRS && info->bytes)
            return info;
    return &none;
}

static void describe_range(struct launch_value *value, const struct work_range *range)
{
    value->work_dim = range->dimensions;
    for (unsigned dim = 0; dim < 3; dim++) {
        value->global_offset[dim] = range->offset[dim];
        value->global_size[dim] = range->size[dim];
        value->local_size[dim] = range->has_local_size ? range->local_size[dim]
                                                       : value->kernel->required_local_size[dim];
    }
}

void describe_from_records(struct launch_copy *copy, const struct vendor_launch *launch)
{
    const struct kernel_info *info = build_find_kernel(launch->build, launch->kernel);
    const struct kept_value *list = find_svm_list(launch->kernel);
    size_t listed_count = list->size_bytes / sizeof(void *);
    struct launch_value *value = value_create(launch->build->program, info, listed_count);
    copy->value = value;
    copy->mems = (struct guarded_mem **)alloc_array(info->arg_count, sizeof(struct guarded_mem *));
    if (!value || !copy->mems) {
        copy->obstacle = "memory ran out";
        return;
    }
    describe_range(value, &launch->range);
    for (unsigned i = 0; i < info->arg_count && !copy->obstacle; i++)
        copy->obstacle = describe_arg(copy, &launch->kernel->args[i], i);
    /* An allocation that has been freed is left out, as on Belay's device. */
    value->arg_count = info->arg_count;
    for (size_t i = 0; i < listed_count; i++) {
        struct value_arg *out = &value->args[value->arg_count];
        describe_svm(word_at(list->bytes, i), out);
        out->entry_bytes = 0;
        value->arg_count += out->is_svm;
    }
    if (!copy->obstacle && !value_lay_out(value))
        copy->obstacle = "memory ran out";
}

/* ---- From the driver ---- */

static bool describe_image(const struct guarded_mem *mem, struct value_arg *out)
{
    cl_image_format format;
    const struct guarded_image *shape = &mem->image;
    if (vendor->clGetImageInfo(mem->object.handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL) ||
        QUERY(size_t, 0, vendor->clGetImageInfo, mem->object.handle, CL_IMAGE_ELEMENT_SIZE) !=
            shape->pixel_bytes)
        return false;
    bool is_row_of_layers = shape->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    uint64_t *image = out->image;
    image[IMAGE_FORMAT] =
        (uint64_t)format.image_channel_order << 16 | format.image_channel_data_type;
    image[IMAGE_WIDTH] = shape->size[0];
    image[IMAGE_HEIGHT] = is_row_of_layers ? 1 : shape->size[1];
    image[IMAGE_DEPTH] = shape->size[is_row_of_layers ? 1 : 2];
    image[IMAGE_ROW_PITCH] = shape->size[0] * shape->pixel_bytes;
    image[IMAGE_SLICE_PITCH] = image[IMAGE_ROW_PITCH] * image[IMAGE_HEIGHT];
    return true;
}

static bool describe_sampler(cl_sampler sampler, struct value_arg *out)
{
    if (!sampler)
        return false;
    struct value_sampler modes = {
        QUERY(cl_bool, CL_FALSE, vendor->clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
        QUERY(cl_uint, 0, vendor->clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
        QUERY(cl_uint, 0, vendor->clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE)};
    out->sampler = value_sampler_bits(modes);
    return modes.addressing && modes.filter;
}

/* 0 if the driver does not say. */
static uint32_t find_sub_group_width(const struct launch_value *value,
                                     const struct vendor_launch *launch)
{
    size_t width = 0;
    const cl_icd_dispatch *own = NULL;
    WITH_LOCK()
        own = driver_find_table(NULL, launch->queue);
    if (!value->local_size[0] || !vendor->clGetKernelSubGroupInfo ||
        (own && !own->clGetKernelSubGroupInfo) ||
        vendor->clGetKernelSubGroupInfo(
            launch->kernel->object.handle, launch->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
            value->work_dim * sizeof(size_t), value->local_size, sizeof width, &width, NULL))
        return 0;
    /* How sub-groups lie across rows is each device's own affair. */
    bool has_rows = value->local_size[1] * value->local_size[2] > 1;
    return width && !(has_rows && value->local_size[0] % width) ? (uint32_t)width : 0;
}

void describe_from_driver(struct launch_copy *copy, const struct vendor_launch *launch)
{
    struct launch_value *value = copy->value;
    value->device = QUERY_STRING(vendor->clGetDeviceInfo, launch->device, CL_DEVICE_NAME);
    for (unsigned i = 0; i < value->kernel->arg_count; i++) {
        enum arg_class arg_class = value->kernel->args[i].arg_class;
        if ((arg_class == ARG_IMAGE && !describe_image(copy->mems[i], &value->args[i])) ||
            (arg_class == ARG_SAMPLER &&
             !describe_sampler(handle_in(&launch->kernel->args[i].value), &value->args[i])))
            copy->obstacle = "the driver does not describe one of its images or samplers";
    }
    if (value->kernel->uses_sub_groups)
        copy->sub_group_width = find_sub_group_width(value, launch);
}

/* Before OpenCL 3.0 there is no such query, and the language's version decides. */
static bool allows_uneven_groups(const struct vendor_launch *launch, const struct kernel_info *info)
{
    return info->allows_non_uniform_groups &&
           QUERY(cl_bool, CL_TRUE, vendor->clGetDeviceInfo, launch->device,
                 CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
}

bool describe_is_valid(const struct vendor_launch *launch, const struct kernel_info *info)
{
    const struct work_range *range = &launch->range;
    size_t items = 1;
    for (unsigned dim = 0; range->has_local_size && dim < 3; dim++) {
        uint64_t required = info->required_local_size[dim];
        items *= range->local_size[dim];
        if ((required && required != range->local_size[dim]) ||
            (range->size[dim] % range->local_size[dim] && !allows_uneven_groups(launch, info)))
            return false;
    }
    return items <= QUERY(size_t, SIZE_MAX, vendor->clGetDeviceInfo, launch->device,
                          CL_DEVICE_MAX_WORK_GROUP_SIZE);
}
