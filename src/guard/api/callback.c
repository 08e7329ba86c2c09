#include "guard/api/callback.h"

#include "base/alloc.h"
#include "guard/custody/custody.h"
#include "guard/objects/listener.h"
#include "guard/vendor/events.h"

struct callback {
    struct link link;
    any_function function;
    void *data;
    struct record *subject;          /* held, or NULL */
    struct guarded_command *command; /* held: what must happen before it is called, or NULL */
    struct vendor_launch *launch;    /* whose end it is for, or NULL; the subject holds it */
    bool keeps_subject;
    bool is_early; /* for CL_SUBMITTED, which a command may reach while it still waits */
};

static struct link awaited = LIST_EMPTY(awaited);
static bool has_native_kernels;

static struct callback *wrap(struct call *call, any_function function, void **data,
                             struct record *subject, struct guarded_command *command)
{
    struct callback *callback = function ? alloc_zeroed(sizeof *callback) : NULL;
    if (function && !callback)
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    if (!callback)
        return NULL;
    *callback = (struct callback){.function = function,
                                  .data = *data,
                                  .subject = record_hold(subject),
                                  .command = command ? command_hold(command) : NULL};
    list_insert(&awaited, &callback->link);
    *data = callback;
    return call->callback = callback;
}

static void destroy_callback(struct callback *callback)
{
    list_remove(&callback->link);
    if (callback->keeps_subject)
        record_unkeep(callback->subject);
    record_drop(callback->subject);
    command_drop(callback->command);
    free(callback);
}

/* Takes the lock, for the caller to note what the callback shows and then drop. */
static struct interruption arrive(void)
{
    struct interruption interruption = call_interrupt();
    guard_lock();
    guard.running_callback_count++;
    callback_depth++;
    return interruption;
}

static void depart(struct callback *callback, struct interruption interruption)
{
    WITH_LOCK() {
        guard.running_callback_count--;
        callback_depth--;
        if (callback)
            destroy_callback(callback);
    }
    call_continue(interruption);
}

static void on_event(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    if (callback->launch) {
        struct interruption own = call_begin_own();
        status = events_find_status(callback->launch, MIN(status, CL_COMPLETE));
        call_continue(own);
    }
    struct interruption interruption = arrive();
    callback->subject->is_lent = true;
    struct guarded_command *command = callback->command;
    if (command && status <= CL_COMPLETE)
        command_observe(command);
    else if (command && status == CL_RUNNING)
        command_observe_start(command);
    custody_note_callback();
    guard_unlock();
    ((event_callback)callback->function)(event, status, callback->data);
    depart(callback, interruption);
}

void callback_wrap_event(struct call *call, struct guarded_event *event, event_callback *function,
                         void **data)
{
    struct callback *callback =
        wrap(call, (any_function)*function, data, &event->object, event->command);
    if (!callback)
        return;
    callback->keeps_subject = true;
    callback->is_early = call_value(call, PARAM_callback_type) == CL_SUBMITTED;
    if (call_value(call, PARAM_callback_type) == CL_COMPLETE)
        callback->launch = (struct vendor_launch *)event->object.resource;
    record_keep(&event->object);
    *function = on_event;
}

static void on_destroyed(void *handle, void *data)
{
    struct callback *callback = data;
    struct interruption interruption = arrive();
    command_observe_users(callback->subject);
    custody_note_callback();
    guard_unlock();
    ((void (*)(void *, void *))callback->function)(handle, callback->data);
    depart(callback, interruption);
}

any_function callback_wrap_destructor(struct call *call, any_function function, void **data)
{
    return wrap(call, function, data, call->objects[0], NULL) ? (any_function)on_destroyed
                                                              : function;
}

static void on_context_error(const char *message, const void *details, size_t size_bytes,
                             void *ticket)
{
    struct interruption interruption = arrive();
    struct listener listener = listener_take_call(ticket);
    guard_unlock();
    if (listener.function)
        ((error_callback)listener.function)(message, details, size_bytes, listener.data);
    depart(NULL, interruption);
}

void callback_wrap_context_notify(struct call *call, error_callback *function, void **data)
{
    if (*function && listener_open(call, (struct listener){(any_function)*function, *data}, data))
        *function = on_context_error;
}

static void on_built(cl_program program, void *ticket)
{
    struct interruption interruption = arrive();
    struct listener listener = listener_take_call(ticket);
    record_lend(OBJECT_PROGRAM, program);
    guard_unlock();
    if (listener.function)
        ((program_callback)listener.function)(program, listener.data);
    depart(NULL, interruption);
}

static void on_linked(cl_program program, void *ticket)
{
    WITH_LOCK()
        record_lend_linked(program);
    on_built(program, ticket);
}

void callback_wrap_build(struct call *call, program_callback *function, void **data)
{
    if (*function && listener_open(call, (struct listener){(any_function)*function, *data}, data))
        *function = call_is(call, API_clLinkProgram) ? on_linked : on_built;
}

static void on_svm_free(cl_command_queue queue, cl_uint count, void **pointers, void *data)
{
    struct callback *callback = data;
    struct interruption interruption = arrive();
    record_lend(OBJECT_QUEUE, queue);
    command_observe_start(callback->command);
    custody_note_callback();
    guard_unlock();
    ((svm_free_callback)callback->function)(queue, count, pointers, callback->data);
    depart(callback, interruption);
}

void callback_wrap_svm_free(struct call *call, svm_free_callback *function, void **data)
{
    if (wrap(call, (any_function)*function, data, NULL, call->command))
        *function = on_svm_free;
}

void callback_note_native_kernel(native_kernel function)
{
    if (!function)
        return;
    has_native_kernels = true;
    command_lose_sight();
}

void callback_close(struct call *call)
{
    /* After a success the callback may have run already, and be gone. */
    if (call->status == CL_SUCCESS)
        return;
    LIST_FOR_EACH(callback, &awaited, struct callback, link)
        if (callback == call->callback && !call->is_syncing)
            destroy_callback(callback);
}

bool callback_may_run(void)
{
    if (guard.running_callback_count || listener_awaits_build() || has_native_kernels)
        return true;
    LIST_FOR_EACH(callback, &awaited, struct callback, link) {
        bool is_destructor = callback->subject && !callback->keeps_subject;
        if (is_destructor
                ? callback->subject->is_dead || callback->subject->is_adopted
                : callback->is_early || !callback->command || !callback->command->is_gated)
            return true;
    }
    return false;
}
