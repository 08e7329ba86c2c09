/* Follows calls and their commands: which areas each uses, and when that is over. */
#include "guard/custody/custody.h"

#include "guard/custody/area.h"
#include "guard/custody/budget.h"
#include "guard/objects/query.h"
#include "guard/order/access.h"

static bool has_stopped;

bool custody_is_in_sight(void)
{
    return !has_stopped && !guard.may_miss_order && !guard.may_miss_arguments;
}

static void end_all(void)
{
    AREAS_FOR_EACH(area)
        if (area_settle(area, NULL))
            area_drop(area);
    areas_update(NULL);
}

/* This comes before the exit handlers of a leak checker, which reads all memory. */
static void end_at_exit(void)
{
    if (current_call)
        return;
    WITH_LOCK() {
        has_stopped = true;
        end_all();
    }
}

void custody_begin_call(void)
{
    if (callback_depth)
        return;
    areas_take_samples();
    sampler_enter_call();
}

void custody_note_pointer(uintptr_t start, size_t size_bytes)
{
    struct stretch bytes = {start, saturating_add(start, size_bytes)};
    AREAS_FOR_EACH(area)
        if (stretch_meets(area->bytes, bytes) || stretch_meets(area->coverable, bytes))
            area_settle(area, current_call);
}

void custody_note_kernel_read(struct call *call, const struct guarded_mem *mem)
{
    const struct guarded_mem *whole = origin_find_whole(mem);
    if (!guard.follows_custody || !whole->host_pin)
        return;
    AREAS_FOR_EACH(area)
        if (area->owner == &whole->object && area_settle(area, call))
            judge_device_read(area, box_of_range(area->bytes.start + mem->offset, mem->size_bytes));
}

/* `pin` is on the bytes of the buffer that the command uses. */
static void note_use_of_host_ptr(const struct call *call, struct area *area, const struct pin *pin)
{
    struct stretch hull = stretch_of_box(pin->box);
    hull = (struct stretch){MAX(hull.start, area->bytes.start), MIN(hull.end, area->bytes.end)};
    bool is_read = call_has(call, PARAM_map_flags)
                       ? !(call_value(call, PARAM_map_flags) & CL_MAP_WRITE_INVALIDATE_REGION)
                       : pin->use == PIN_SOURCE;
    if (is_read)
        judge_device_read(area, pin->box);
    else
        judge_device_write(area, pin->box);
    stretches_add(&area->used, hull.start, hull.end);
    if (pin->use == PIN_DESTINATION)
        stretches_add(&area->written, hull.start, hull.end);
}

static bool uses_mem(const struct guarded_command *command, const struct record *mem)
{
    for (const struct use *use = command->uses; use; use = use->next_of_command)
        if (&use->mem->object == mem)
            return true;
    return false;
}

static void note_pins(const struct call *call, struct area *area)
{
    const struct guarded_command *command = call->command;
    for (const struct pin *pin = command->pins; pin; pin = pin->next_of_command) {
        struct stretch hull = stretch_of_box(pin->box);
        if (!stretch_meets(area->bytes, hull))
            continue;
        if (!pin->is_behind_buffer && !command->kernel &&
            (area->sort == AREA_VIEW || !uses_mem(command, area->owner)))
            judge_transfer(area, pin);
        if (area->sort != AREA_HOST_PTR)
            continue;
        if (pin->is_behind_buffer)
            note_use_of_host_ptr(call, area, pin);
        else if (pin->use == PIN_DESTINATION || uses_mem(command, area->owner))
            stretches_add(&area->moved, hull.start, hull.end);
    }
}

/* A kernel with system SVM may have been given any address. */
static bool may_use_anything(const struct call *call)
{
    const struct guarded_kernel *kernel = call->command->kernel;
    for (unsigned i = 0; kernel && i < kernel->arg_count; i++)
        if (kernel->args[i].is_svm && kernel->args[i].svm_address && !kernel->args[i].svm)
            return true;
    return call_is(call, API_clEnqueueMigrateMemObjects) ||
           call_is(call, API_clEnqueueSVMMigrateMem) || (kernel && kernel->exec_info.count);
}

/* Any kernel may load a pointer to any SVM. */
static bool is_used(const struct call *call, const struct area *area)
{
    const struct guarded_command *command = call->command;
    for (const struct pin *pin = command->pins; pin; pin = pin->next_of_command)
        if (stretch_meets(area->bytes, stretch_of_box(pin->box)))
            return true;
    if (area->sort != AREA_SVM)
        return uses_mem(command, area->owner);
    return command->kernel || stretch_has(area->bytes, call_value(call, PARAM_svm_ptr));
}

static void note_command(struct call *call)
{
    struct guarded_command *command = call->command;
    BUDGET_CHARGE_SCOPE_IF(areas_are_many());
    bool uses_all = may_use_anything(call);
    if (call->route->is_vendor && command->may_outlast_call)
        command->queue->vendors_write = command->horizon + 1;
    AREAS_FOR_EACH(area) {
        if (!(uses_all || is_used(call, area)) || !area_settle(area, call))
            continue;
        note_pins(call, area);
        /* Migrating may bring the results to the host. */
        if (call_is(call, API_clEnqueueMigrateMemObjects) && area->sort == AREA_HOST_PTR &&
            call_value(call, PARAM_flags) & CL_MIGRATE_MEM_OBJECT_HOST)
            stretches_add(&area->moved, area->bytes.start, area->bytes.end);
        if (!call_has(call, PARAM_blocking_map))
            area->last_used = command->site;
        area_add_user(area, command);
    }
    if (command->is_blocking || command->kernel || !guard_is_checking(KIND_HOST_RACE))
        return;
    for (const struct pin *pin = command->pins; pin; pin = pin->next_of_command)
        if (pin->use == PIN_DESTINATION && !pin->is_behind_buffer && pin->owner != PIN_OF_SVM)
            origin_note_destination(call, pin);
}

/* After a failure, a command may count as finished while those before it still run. */
static void drop_areas_in_use(const struct call *call)
{
    AREAS_FOR_EACH(area) {
        if (!area->users.count)
            continue;
        judge_shortfall(SHORT_OF_ORDER);
        if (area->are_covers_in_use || area_settle(area, call))
            area_drop(area);
    }
}

void custody_prepare_descent(struct call *call)
{
    has_stopped |= call->is_untracked;
    if (!custody_is_in_sight()) {
        end_all();
    } else if (call->api->verb == VERB_ENQUEUE && call->command) {
        if (!call_is(call, API_clEnqueueUnmapMemObject) && !call_is(call, API_clEnqueueSVMUnmap))
            note_command(call);
    } else if (call->api->verb == VERB_RELEASE) {
        AREAS_FOR_EACH(area)
            if (area->owner && area->owner->is_dead && area_settle(area, call))
                area_drop(area);
    } else if (call_is(call, API_clSetUserEventStatus) &&
               (cl_int)call_value(call, PARAM_execution_status) < 0) {
        drop_areas_in_use(call);
    }
}

void custody_close_command(struct call *call)
{
    struct guarded_command *command = call->command;
    if (call->has_waited && call->status != CL_SUCCESS)
        drop_areas_in_use(call);
    if (!command->number)
        command->has_run = true;
    if (command->has_run || command->is_retired || !command->event || !*command->event ||
        !call_may_end_at_once(call) || list_is_empty(&areas))
        return;
    cl_int status = CL_QUEUED;
    WITHOUT_LOCK(call)
        status = QUERY(cl_int, CL_QUEUED, call->route->driver->clGetEventInfo, *command->event,
                       CL_EVENT_COMMAND_EXECUTION_STATUS);
    command->has_run = status == CL_COMPLETE;
}

static void update(const struct call *call)
{
    static bool has_exit_handler;
    if (!has_exit_handler && !list_is_empty(&areas))
        has_exit_handler = !atexit(end_at_exit);
    if (!custody_is_in_sight())
        end_all();
    areas_update(call);
}

void custody_end_call(const struct call *call)
{
    ERRNO_KEEP_IN_SCOPE();
    update(call);
    if (!callback_depth)
        sampler_leave_call();
    if (sampler_find_refusal())
        judge_shortfall(SHORT_OF_SAMPLES);
}

void custody_note_callback(void)
{
    if (guard.follows_custody)
        update(NULL);
}

void custody_forget(void)
{
    sampler_forget();
    AREAS_FOR_EACH(area)
        area_drop(area);
}
