#include "runtime/queue/queue.h"

#include <inttypes.h>

#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/queue/schedule.h"

static void destroy_queue(struct object *object)
{
    struct queue *queue = (struct queue *)object;
    object_drop(queue->device);
    object_drop(queue->context);
}

const struct object_type queue_type = {TAG_QUEUE, "command queue", CL_INVALID_COMMAND_QUEUE,
                                       destroy_queue};

static cl_int check_properties(cl_command_queue_properties bits)
{
    if (bits & ~(cl_bitfield)(QUEUE_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
        return refuse(CL_INVALID_VALUE, "queue properties 0x%" PRIX64 " have unknown bits", bits);
    if ((bits & CL_QUEUE_ON_DEVICE_DEFAULT) && !(bits & CL_QUEUE_ON_DEVICE))
        return refuse(CL_INVALID_VALUE, "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE");
    if ((bits & CL_QUEUE_ON_DEVICE) && !(bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return refuse(CL_INVALID_VALUE, "a queue on the device must be out of order");
    if (bits & CL_QUEUE_ON_DEVICE)
        return refuse(CL_INVALID_QUEUE_PROPERTIES, "Belay does not offer device-side queues");
    return imitated_check_bits(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
                               bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                               CL_INVALID_QUEUE_PROPERTIES, "out-of-order queues");
}

static cl_int create_queue(struct context *context, cl_device_id device,
                           const cl_queue_properties *list, cl_command_queue_properties bits,
                           struct queue **out)
{
    static const struct property_names known = {CL_INVALID_VALUE,
                                                {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}};
    struct queue *queue = *out = object_create(&queue_type, sizeof *queue);
    if (!queue)
        return refuse_no_memory();
    list_init(&queue->unfinished);
    queue->context = object_hold(context);
    cl_uint index = 0;
    cl_int err = devices_find(context->devices, context->device_count, device, "context", &index);
    if (err)
        return err;
    queue->device = object_hold(context->devices[index]);
    err = properties_read(list, &known, &queue->property_list);
    if (err)
        return err;
    queue->properties = properties_get(&queue->property_list, CL_QUEUE_PROPERTIES, bits);
    err = check_properties(queue->properties);
    if (!err && properties_get(&queue->property_list, CL_QUEUE_SIZE, 0))
        return refuse(CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for device-side queues");
    return err;
}

cl_int api_create_command_queue(struct context *context, cl_device_id device,
                                cl_command_queue_properties bits, struct queue **out)
{
    return create_queue(context, device, NULL, bits, out);
}

cl_int api_create_command_queue_with_properties(struct context *context, cl_device_id device,
                                                const cl_queue_properties *list, struct queue **out)
{
    return create_queue(context, device, list, 0, out);
}

cl_int api_set_command_queue_property(struct queue *queue, cl_command_queue_properties bits,
                                      cl_bool is_enabled, cl_command_queue_properties *old_out)
{
    cl_int err = check_properties(bits);
    /* OpenCL 1.0 has a change of order wait for the commands so far. */
    if (!err && (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        err = schedule_finish(queue);
    if (err)
        return err;
    cl_command_queue_properties old = is_enabled ? atomic_fetch_or(&queue->properties, bits)
                                                 : atomic_fetch_and(&queue->properties, ~bits);
    if (old_out)
        *old_out = old;
    return CL_SUCCESS;
}

/* Commands start as soon as they can, so there is nothing to flush. */
cl_int api_flush(struct queue *queue)
{
    (void)queue;
    schedule_resume();
    return CL_SUCCESS;
}

cl_int api_finish(struct queue *queue)
{
    return schedule_finish(queue);
}

static cl_int reply_property_bits(const void *queue, struct reply reply)
{
    return reply_ulong(reply, ((const struct queue *)queue)->properties);
}

static const struct info_row queue_info[] = {
    {CL_QUEUE_CONTEXT, HANDLE(struct queue, context)},
    {CL_QUEUE_DEVICE, HANDLE(struct queue, device)},
    {CL_QUEUE_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_QUEUE_PROPERTIES, .compute = reply_property_bits},
    {CL_QUEUE_PROPERTIES_ARRAY, PROPERTIES(struct queue, property_list)},
    {CL_QUEUE_SIZE,
     REFUSAL(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a CL_QUEUE_SIZE")},
    {CL_QUEUE_DEVICE_DEFAULT, CONSTANT(cl_command_queue, 0)},
};

cl_int api_get_command_queue_info(struct queue *queue, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("command queue", queue_info), queue, name, reply);
}
