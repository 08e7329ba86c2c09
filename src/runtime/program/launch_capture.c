#include "runtime/program/launch_capture.h"

#include <pthread.h>

#include "base/alloc.h"
#include "cpu/executable.h"
#include "cpu/shadow/contents.h"
#include "launch/capture.h"
#include "program/imitation.h"

struct launch_capture {
    struct capture capture;
    struct launch_value *value;
    pthread_mutex_t lock;
    bool has_begun;
};

static struct value_arg describe_memory(struct launch_memory memory, bool is_svm)
{
    return (struct value_arg){.size_bytes = memory.base ? memory.size_bytes : 0,
                              .is_read_only = memory.is_read_only,
                              .is_write_only = memory.is_write_only,
                              .is_svm = is_svm && memory.base,
                              .start = (uintptr_t)memory.base};
}

static bool describe_arg(const struct launch_request *request, const struct argument *arguments,
                         unsigned index, struct value_arg *out)
{
    const struct arg_info *declared = &request->kernel->args[index];
    const struct launch_arg *arg = &request->args[index];
    *out = describe_memory(arg->memory, arguments[index].binding == BOUND_TO_SVM);
    out->entry_bytes = arg->offset_bytes;
    out->sampler = arg->sampler;
    if (declared->arg_class == ARG_IMAGE)
        memcpy(out->image, arg->image, sizeof out->image);
    if (declared->arg_class == ARG_LOCAL)
        out->size_bytes = arg->local_bytes;
    if (declared->arg_class != ARG_VALUE)
        return true;
    out->size_bytes = declared->size_bytes;
    out->bytes = alloc_copy(arg->value, declared->size_bytes);
    return out->bytes;
}

static bool describe(struct launch_value *value, const struct launch_request *request,
                     const struct argument *arguments)
{
    unsigned count = request->kernel->arg_count;
    value->device = alloc_string("Belay's device");
    if (imitation_get())
        text_puts(&value->imitated, text_string(&imitation_get()->description.source));
    value->work_dim = request->work_dim;
    memcpy(value->global_offset, request->global_offset, sizeof value->global_offset);
    memcpy(value->global_size, request->global_size, sizeof value->global_size);
    memcpy(value->local_size, request->local_size, sizeof value->local_size);
    for (unsigned i = 0; i < count; i++)
        if (!describe_arg(request, arguments, i, &value->args[i]))
            return false;
    for (size_t i = 0; i < request->indirect_count; i++)
        value->args[count + i] = describe_memory(request->indirect[i], true);
    return value_lay_out(value);
}

struct launch_capture *launch_capture_create(struct launch_request *request,
                                             const struct argument *arguments)
{
    struct launch_capture *capture = capture_is_on() ? alloc_zeroed(sizeof *capture) : NULL;
    if (!capture)
        return NULL;
    pthread_mutex_init(&capture->lock, NULL);
    capture->value = value_create(executable_program(request->executable), request->kernel,
                                  request->indirect_count);
    if (!capture->value || !describe(capture->value, request, arguments)) {
        launch_capture_destroy(capture);
        return NULL;
    }
    capture_open(&capture->capture, request->kernel->name);
    request->listener = &capture->capture.listener;
    return capture;
}

static void copy_blocks(struct launch_value *value)
{
    for (size_t number = 1; number <= value->blocks.count; number++) {
        const struct value_arg *arg = value->args;
        while (arg->block != number)
            arg++;
        struct value_block *block = value_block_of(value, arg);
        const void *start = (const void *)(uintptr_t)(arg->start - arg->offset);
        memcpy(block->bytes, start, block->size_bytes);
        const uint8_t *tags = contents_tags(start, block->size_bytes);
        if (tags)
            stretches_append_tagged(&block->unset, tags, block->size_bytes);
    }
}

void launch_capture_take_inputs(struct launch_capture *capture, const struct launch *launch)
{
    if (!capture)
        return;
    pthread_mutex_lock(&capture->lock);
    struct launch_value *value = capture->value;
    if (!capture->has_begun) {
        launch_save_variables(launch, &value->variables);
        if (capture_admit(&capture->capture, value) && !value->variables.is_broken &&
            value_allocate(value)) {
            copy_blocks(value);
            capture->capture.value = value;
        }
        capture_note_inputs(&capture->capture);
    }
    capture->has_begun = true;
    pthread_mutex_unlock(&capture->lock);
}

void launch_capture_destroy(struct launch_capture *capture)
{
    if (!capture)
        return;
    value_destroy(capture->value);
    pthread_mutex_destroy(&capture->lock);
    free(capture);
}
