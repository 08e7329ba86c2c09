#include "runtime/device/context.h"

#include <search.h>
#include <string.h>

#include "runtime/core/api.h"
#include "runtime/device/platform.h"

static void destroy_context(struct object *object)
{
    struct context *context = (struct context *)object;
    tdestroy(context->svm_blocks, object_drop);
    for (cl_uint i = 0; i < context->device_count; i++)
        object_drop(context->devices[i]);
    free((void *)context->devices);
}

const struct object_type context_type = {TAG_CONTEXT, "context", CL_INVALID_CONTEXT,
                                         destroy_context};

static cl_uint index_of(struct device *const *devices, cl_uint count, cl_device_id handle)
{
    cl_uint index = 0;
    while (index < count && object_handle(devices[index]) != handle)
        index++;
    return index;
}

cl_int devices_find(struct device *const *devices, cl_uint count, cl_device_id handle,
                    const char *owner, cl_uint *index_out)
{
    *index_out = index_of(devices, count, handle);
    if (*index_out < count)
        return CL_SUCCESS;
    SCOPED struct device *device = device_acquire(handle);
    if (!device)
        return CL_INVALID_DEVICE;
    return refuse(CL_INVALID_DEVICE, "device %p is not one of the %s's", (void *)handle, owner);
}

cl_int devices_reply(struct device *const *devices, cl_uint count, struct reply reply)
{
    cl_int err = reply_size(reply, count * sizeof(cl_device_id));
    for (cl_uint i = 0; !err && reply.out && i < count; i++)
        memcpy((char *)reply.out + i * sizeof(void *), (void *)&devices[i]->object.slot,
               sizeof(void *));
    return err;
}

cl_int context_check_same(const struct context *context, const struct context *other,
                          const char *what)
{
    if (context == other)
        return CL_SUCCESS;
    return refuse(CL_INVALID_CONTEXT, "the %s belongs to context %p, but is used with context %p",
                  what, object_handle(other), object_handle(context));
}

void context_notify(const struct context *context, const char *message)
{
    if (context->callback)
        context->callback(message, NULL, 0, context->user_data);
}

static cl_int read_properties(const cl_context_properties *list, struct property_list *out)
{
    static const struct property_names known = {
        CL_INVALID_PROPERTY, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}};
    cl_int err = properties_read(list, &known, out);
    if (err)
        return err;
    cl_properties ours = (uintptr_t)platform_handle();
    if (properties_get(out, CL_CONTEXT_PLATFORM, ours) != ours)
        return refuse(CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Belay's platform");
    if (properties_get(out, CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE) > CL_TRUE)
        return refuse(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
    return CL_SUCCESS;
}

static cl_int add_device(struct context *context, cl_device_id handle)
{
    /* The spec says to ignore a device that is listed twice. */
    if (index_of(context->devices, context->device_count, handle) < context->device_count)
        return CL_SUCCESS;
    struct device *device = device_acquire(handle);
    if (!device)
        return CL_INVALID_DEVICE;
    context->devices[context->device_count++] = device;
    return CL_SUCCESS;
}

cl_int api_create_context(const cl_context_properties *properties, cl_uint count,
                          const cl_device_id *devices, error_callback callback, void *user_data,
                          struct context **out)
{
    struct context *context = *out = object_create(&context_type, sizeof *context);
    if (!context)
        return refuse_no_memory();
    context->callback = callback;
    context->user_data = user_data;
    cl_int err = read_properties(properties, &context->properties);
    if (err)
        return err;
    if (!devices || !count)
        return refuse(CL_INVALID_VALUE, "the list of devices is NULL or empty");
    if (!callback && user_data)
        return refuse(CL_INVALID_VALUE, "user_data is given without a callback");
    context->devices = (struct device **)alloc_array(count, sizeof(struct device *));
    if (!context->devices)
        return refuse_no_memory();
    for (cl_uint i = 0; !err && i < count; i++)
        err = add_device(context, devices[i]);
    return err;
}

cl_int api_create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                    error_callback callback, void *user_data, struct context **out)
{
    cl_int err = device_match_type(type);
    cl_device_id device = object_handle(device_root());
    return err ? err : api_create_context(properties, 1, &device, callback, user_data, out);
}

static cl_int reply_devices(const void *subject, struct reply reply)
{
    const struct context *context = subject;
    return devices_reply(context->devices, context->device_count, reply);
}

static const struct info_row context_info[] = {
    {CL_CONTEXT_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_CONTEXT_NUM_DEVICES, FIELD(struct context, device_count)},
    {CL_CONTEXT_DEVICES, .compute = reply_devices},
    {CL_CONTEXT_PROPERTIES, PROPERTIES(struct context, properties)},
};

cl_int api_get_context_info(struct context *context, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("context", context_info), context, name, reply);
}
