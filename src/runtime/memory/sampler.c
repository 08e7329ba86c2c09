#include "runtime/memory/sampler.h"

#include <inttypes.h>

#include "program/image_info.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"

static void destroy_sampler(struct object *object)
{
    object_drop(((struct sampler *)object)->context);
}

const struct object_type sampler_type = {TAG_SAMPLER, "sampler", CL_INVALID_SAMPLER,
                                         destroy_sampler};

struct modes {
    cl_properties is_normalized, addressing, filter;
};

static cl_int set_modes(struct sampler *sampler, struct modes modes)
{
    static const uint32_t addressing_bits[] = {
        [0] = SAMPLER_ADDRESS_NONE,
        [CL_ADDRESS_CLAMP_TO_EDGE - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_CLAMP_TO_EDGE,
        [CL_ADDRESS_CLAMP - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_CLAMP,
        [CL_ADDRESS_REPEAT - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_REPEAT,
        [CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_MIRRORED_REPEAT,
    };
    if (modes.is_normalized > CL_TRUE)
        return refuse(CL_INVALID_VALUE, "normalized_coords is neither CL_TRUE nor CL_FALSE");
    if (modes.addressing - CL_ADDRESS_NONE >= COUNT(addressing_bits))
        return refuse(CL_INVALID_VALUE, "0x%" PRIX64 " is no addressing mode", modes.addressing);
    if (modes.filter != CL_FILTER_NEAREST && modes.filter != CL_FILTER_LINEAR)
        return refuse(CL_INVALID_VALUE, "0x%" PRIX64 " is no filter mode", modes.filter);
    sampler->is_normalized = (cl_bool)modes.is_normalized;
    sampler->addressing = (cl_addressing_mode)modes.addressing;
    sampler->filter = (cl_filter_mode)modes.filter;
    sampler->bits =
        (modes.is_normalized ? SAMPLER_NORMALIZED : 0) |
        addressing_bits[modes.addressing - CL_ADDRESS_NONE] |
        (modes.filter == CL_FILTER_LINEAR ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST);
    return CL_SUCCESS;
}

static cl_int create_sampler(struct context *context, const cl_sampler_properties *list,
                             struct modes modes, struct sampler **out)
{
    static const struct property_names known = {
        CL_INVALID_VALUE,
        {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE}};
    if (imitated_check_offer("__opencl_c_images", CL_INVALID_OPERATION, "images"))
        return CL_INVALID_OPERATION;
    struct sampler *sampler = *out = object_create(&sampler_type, sizeof *sampler);
    if (!sampler)
        return refuse_no_memory();
    sampler->context = object_hold(context);
    struct property_list *given = &sampler->properties;
    cl_int err = properties_read(list, &known, given);
    modes.is_normalized = properties_get(given, CL_SAMPLER_NORMALIZED_COORDS, modes.is_normalized);
    modes.addressing = properties_get(given, CL_SAMPLER_ADDRESSING_MODE, modes.addressing);
    modes.filter = properties_get(given, CL_SAMPLER_FILTER_MODE, modes.filter);
    return err ? err : set_modes(sampler, modes);
}

cl_int api_create_sampler(struct context *context, cl_bool is_normalized,
                          cl_addressing_mode addressing, cl_filter_mode filter,
                          struct sampler **out)
{
    return create_sampler(context, NULL, (struct modes){is_normalized, addressing, filter}, out);
}

cl_int api_create_sampler_with_properties(struct context *context,
                                          const cl_sampler_properties *list, struct sampler **out)
{
    struct modes defaults = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    return create_sampler(context, list, defaults, out);
}

static const struct info_row sampler_info[] = {
    {CL_SAMPLER_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_SAMPLER_CONTEXT, HANDLE(struct sampler, context)},
    {CL_SAMPLER_NORMALIZED_COORDS, FIELD(struct sampler, is_normalized)},
    {CL_SAMPLER_ADDRESSING_MODE, FIELD(struct sampler, addressing)},
    {CL_SAMPLER_FILTER_MODE, FIELD(struct sampler, filter)},
    {CL_SAMPLER_PROPERTIES, PROPERTIES(struct sampler, properties)},
};

cl_int api_get_sampler_info(struct sampler *sampler, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("sampler", sampler_info), sampler, name, reply);
}
