#include "runtime/memory/sampler.h"

#include <inttypes.h>

#include "program/image_info.h"
#include "runtime/core/api.h"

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

static cl_int init_sampler(struct sampler *sampler, cl_context context,
                           const cl_sampler_properties *list, struct modes modes)
{
    static const struct property_names known = {
        CL_INVALID_VALUE,
        {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE}};
    sampler->context = context_acquire(context);
    if (!sampler->context)
        return CL_INVALID_CONTEXT;
    struct property_list *given = &sampler->properties;
    cl_int err = properties_read(list, &known, given);
    modes.is_normalized = properties_get(given, CL_SAMPLER_NORMALIZED_COORDS, modes.is_normalized);
    modes.addressing = properties_get(given, CL_SAMPLER_ADDRESSING_MODE, modes.addressing);
    modes.filter = properties_get(given, CL_SAMPLER_FILTER_MODE, modes.filter);
    return err ? err : set_modes(sampler, modes);
}

static cl_sampler create_sampler(cl_context context, const cl_sampler_properties *list,
                                 struct modes modes, cl_int *err_out)
{
    struct sampler *sampler = object_create(&sampler_type, sizeof *sampler);
    cl_int err = sampler ? init_sampler(sampler, context, list, modes) : refuse_no_memory();
    return object_return(sampler, err, err_out);
}

cl_sampler api_create_sampler(cl_context context, cl_bool is_normalized,
                              cl_addressing_mode addressing, cl_filter_mode filter, cl_int *err_out)
{
    return create_sampler(context, NULL, (struct modes){is_normalized, addressing, filter},
                          err_out);
}

cl_sampler api_create_sampler_with_properties(cl_context context, const cl_sampler_properties *list,
                                              cl_int *err_out)
{
    struct modes defaults = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    return create_sampler(context, list, defaults, err_out);
}

DEFINE_RETAIN_AND_RELEASE(api_retain_sampler, api_release_sampler, cl_sampler, sampler_type)

static const struct info_row sampler_info[] = {
    {CL_SAMPLER_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_SAMPLER_CONTEXT, HANDLE(struct sampler, context)},
    {CL_SAMPLER_NORMALIZED_COORDS, FIELD(struct sampler, is_normalized)},
    {CL_SAMPLER_ADDRESSING_MODE, FIELD(struct sampler, addressing)},
    {CL_SAMPLER_FILTER_MODE, FIELD(struct sampler, filter)},
    {CL_SAMPLER_PROPERTIES, PROPERTIES(struct sampler, properties)},
};

DEFINE_INFO_CALL(api_get_sampler_info, cl_sampler, sampler_type, sampler_info)
