#include "guard/objects/query.h"

#include "guard/objects/kernel.h"

void query_note_objects(struct call *call, enum object_type type, const void *handles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (call->api->verb != VERB_CREATE) {
            record_lend(type, (void *)word_at(handles, i));
            continue;
        }
        struct record *object = record_create(call, type, (void *)word_at(handles, i));
        if (object && type == OBJECT_KERNEL)
            kernel_describe(call, (struct guarded_kernel *)object);
        record_drop(object);
    }
}

void query_note_info(struct call *call, cl_uint name, const void *value, size_t size_bytes)
{
    static const struct {
        cl_uint name;
        enum object_type type;
    } handle_queries[] = {
        {CL_DEVICE_PLATFORM, OBJECT_PLATFORM},
        {CL_DEVICE_PARENT_DEVICE, OBJECT_DEVICE},
        {CL_CONTEXT_DEVICES, OBJECT_DEVICE},
        {CL_QUEUE_CONTEXT, OBJECT_CONTEXT},
        {CL_QUEUE_DEVICE, OBJECT_DEVICE},
        {CL_QUEUE_DEVICE_DEFAULT, OBJECT_QUEUE},
        {CL_MEM_CONTEXT, OBJECT_CONTEXT},
        {CL_MEM_ASSOCIATED_MEMOBJECT, OBJECT_MEM},
        {CL_IMAGE_BUFFER, OBJECT_MEM},
        {CL_SAMPLER_CONTEXT, OBJECT_CONTEXT},
        {CL_PROGRAM_CONTEXT, OBJECT_CONTEXT},
        {CL_PROGRAM_DEVICES, OBJECT_DEVICE},
        {CL_KERNEL_CONTEXT, OBJECT_CONTEXT},
        {CL_KERNEL_PROGRAM, OBJECT_PROGRAM},
        {CL_EVENT_COMMAND_QUEUE, OBJECT_QUEUE},
        {CL_EVENT_CONTEXT, OBJECT_CONTEXT},
        {CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, OBJECT_DEVICE},
        {CL_DEVICES_FOR_GL_CONTEXT_KHR, OBJECT_DEVICE},
    };
    for (size_t i = 0; i < COUNT(handle_queries); i++)
        if (handle_queries[i].name == name)
            query_note_objects(call, handle_queries[i].type, value, size_bytes / sizeof(void *));
}
