#include "program/misuse.h"

#include <CL/cl.h>

#include "base/array.h"
#include "program/image_format.h"

enum kind misuse_kind(enum misuse misuse)
{
    return misuse <= MISUSE_ALIASED_WRITE ? KIND_IMAGE_MISUSE
           : misuse == MISUSE_WRITE_ONLY  ? KIND_WRITE_ONLY_READ
           : misuse <= MISUSE_COPY_AT_END ? KIND_UNWAITED_COPY
                                          : KIND_MEMBER_OVERRUN;
}

struct fault misuse_fault(const struct abi_site *site, int64_t value)
{
    return (struct fault){.kind = misuse_kind((enum misuse)site->misuse.what),
                          .site = site,
                          .object = site->misuse.object,
                          .count = 1,
                          .offset = value};
}

bool misuse_suits_format(unsigned use, uint32_t format)
{
    enum pixel_use type = use & PIXEL_TYPE_MASK;
    switch (image_format_of_field(format).image_channel_data_type) {
    case CL_SIGNED_INT8:
    case CL_SIGNED_INT16:
    case CL_SIGNED_INT32:
        return type == PIXEL_SIGNED || type == PIXEL_INTEGER;
    case CL_UNSIGNED_INT8:
    case CL_UNSIGNED_INT16:
    case CL_UNSIGNED_INT32:
        return type == PIXEL_UNSIGNED || type == PIXEL_INTEGER;
    case CL_FLOAT:
        return type == PIXEL_FLOAT;
    case CL_SNORM_INT8:
    case CL_SNORM_INT16:
    case CL_UNORM_INT8:
    case CL_UNORM_INT16:
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_HALF_FLOAT:
        return type == PIXEL_FLOAT || type == PIXEL_HALF;
    default:
        return true;
    }
}

bool misuse_suits_sampler(unsigned use, uint32_t sampler)
{
    bool is_linear = sampler & SAMPLER_FILTER_LINEAR, is_normalised = sampler & SAMPLER_NORMALIZED;
    if ((sampler & SAMPLER_ADDRESS_MASK) >= SAMPLER_ADDRESS_REPEAT && !is_normalised)
        return false;
    if (use & PIXEL_AT_INTEGERS)
        return !is_linear && !is_normalised;
    return !is_linear || (use & PIXEL_TYPE_MASK) < PIXEL_SIGNED;
}

/* Two buffers may be the same, and so may two images that are both read_write. */
bool misuse_is_conflict(const struct arg_info *read, const struct arg_info *written)
{
    return read != written && read->may_be_read && written->may_be_written &&
           (read->arg_class == ARG_IMAGE || written->arg_class == ARG_IMAGE) &&
           (read->access != ARG_READ_WRITE || written->access != ARG_READ_WRITE);
}

static bool is_of(const struct fault *fault, enum misuse misuse)
{
    return fault->site->kind == SITE_MISUSE && fault->site->misuse.what == misuse;
}

void misuse_pair(struct faults *faults, misuse_alias_test *are_aliased, const void *launch)
{
    ARRAY_FOR_EACH(write, faults)
        ARRAY_FOR_EACH(read, faults)
            if (is_of(write, MISUSE_ALIASED_WRITE) && is_of(read, MISUSE_ALIASED_READ) &&
                (!write->other_site || read->site->line < write->other_site->line) &&
                are_aliased(launch, (unsigned)read->object - OBJECT_FIRST_ARG,
                            (unsigned)write->object - OBJECT_FIRST_ARG))
                write->other_site = read->site;
    size_t count = 0;
    ARRAY_FOR_EACH(fault, faults)
        if (fault->other_site ||
            !(is_of(fault, MISUSE_ALIASED_READ) || is_of(fault, MISUSE_ALIASED_WRITE)))
            faults->items[count++] = *fault;
    faults->count = count;
}
