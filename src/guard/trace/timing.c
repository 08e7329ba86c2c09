/* When each command ran, by the driver's own account. */
#include "guard/trace/outputs.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "guard/vendor/events.h"

enum { FIRST_SWEEP_AT = 64 };

struct timing_watch {
    struct timed_command timed;
    struct followed_event event;
    bool is_over; /* the driver has been asked for the last time */
};
typedef ARRAY(struct timing_watch) watch_list;

/* What to add to a device's timestamps. */
struct device_clock {
    const void *device;
    int64_t offset_ns;
};

static watch_list watches;
static ARRAY(struct device_clock) clocks;
static size_t sweep_at = FIRST_SWEEP_AT;
static bool is_sweeping;

void timing_put_name(struct text *out, const struct guarded_command *command)
{
    const char *name = command->kernel ? kernel_name_of(command->kernel) : command->api->name;
    text_escape(out, ESCAPE_QUOTED, name, strlen(name));
}

/* Without the lock. */
static void ask_driver(struct timing_watch *watch, bool is_last_chance)
{
    struct timed_command *timed = &watch->timed;
    timed->status = events_ask_status(&watch->event);
    if (timed->status > CL_COMPLETE && !is_last_chance)
        return;
    timed->has_times =
        timed->status == CL_COMPLETE &&
        events_ask_time(&watch->event, CL_PROFILING_COMMAND_QUEUED, &timed->queued_ns) &&
        events_ask_time(&watch->event, CL_PROFILING_COMMAND_START, &timed->start_ns) &&
        events_ask_time(&watch->event, CL_PROFILING_COMMAND_END, &timed->end_ns) &&
        timed->start_ns && timed->end_ns >= timed->start_ns;
    if (timed->status <= CL_COMPLETE)
        events_let_go(&watch->event);
    watch->is_over = true;
}

static struct device_clock *clock_of(const struct timed_command *timed)
{
    const void *device = timed->command->queue->device;
    ARRAY_FOR_EACH(clock, &clocks)
        if (clock->device == device)
            return clock;
    return ARRAY_PUSH(&clocks, (struct device_clock){device, INT64_MIN})
               ? &clocks.items[clocks.count - 1]
               : NULL;
}

/* A command was queued after its call began, and has ended by now. Within those bounds the offset
 * stays as it is, since any change distorts the gaps between commands. */
static void align_clock(struct timed_command *timed, uint64_t now_ns)
{
    struct device_clock *clock = clock_of(timed);
    timed->has_times = clock;
    if (!clock)
        return;
    uint64_t first_ns = timed->queued_ns ? MIN(timed->queued_ns, timed->start_ns) : timed->start_ns;
    clock->offset_ns = MAX(MIN(clock->offset_ns, (int64_t)(now_ns - timed->end_ns)),
                           (int64_t)(timed->called_ns - first_ns));
}

static void publish(struct timed_command *timed)
{
    if (timed->has_times) {
        uint64_t offset_ns = (uint64_t)clock_of(timed)->offset_ns;
        timed->start_ns += offset_ns;
        timed->end_ns += offset_ns;
    }
    if (guard.settings->timeline_path)
        timeline_add_command(timed);
    if (guard.settings->profile)
        profile_add_command(timed);
    command_drop(timed->command);
}

/* `call` is NULL at exit. */
static void sweep(struct call *call)
{
    watch_list taken = watches;
    watches = (watch_list){0};
    is_sweeping = true;
    WITHOUT_LOCK(call)
        /* The latest first: if that has finished, so has all that it waited for. */
        for (size_t i = taken.count; i-- > 0;)
            ask_driver(&taken.items[i], !call);
    is_sweeping = false;

    uint64_t now_ns = clock_now_ns();
    ARRAY_FOR_EACH(watch, &taken)
        if (watch->timed.has_times)
            align_clock(&watch->timed, now_ns);
    size_t kept = 0;
    ARRAY_FOR_EACH(watch, &taken)
        if (!watch->is_over)
            taken.items[kept++] = *watch;
        else
            publish(&watch->timed);
    taken.count = kept;
    ARRAY_FOR_EACH(watch, &watches)
        if (!ARRAY_PUSH(&taken, *watch))
            publish(&watch->timed);
    ARRAY_FREE(&watches);
    watches = taken;
    sweep_at = MAX(2 * watches.count, FIRST_SWEEP_AT);
}

/* An event that is kept also keeps its queue and context from being destroyed. */
void timing_collect(struct call *call)
{
    bool is_release =
        call_is(call, API_clReleaseCommandQueue) || call_is(call, API_clReleaseContext);
    if (watches.count && !is_sweeping &&
        (call->has_waited || is_release || watches.count >= sweep_at))
        sweep(call);
}

/* Registered after the driver has started, so it runs before the driver's own exit handlers. */
static void collect_at_exit(void)
{
    struct interruption interruption = call_begin_own();
    WITH_LOCK() {
        if (!is_sweeping)
            sweep(NULL);
    }
    call_continue(interruption);
}

static uint64_t bytes_moved(const struct call *call)
{
    const size_t *region = (const size_t *)call_value(call, PARAM_region);
    if (!region)
        return call_value(call, PARAM_size);
    size_t pixel_bytes = 1;
    for (unsigned i = 0; i < call->api->parameter_count; i++)
        if (call->objects[i] && call->objects[i]->type == OBJECT_MEM)
            pixel_bytes =
                MAX(pixel_bytes, ((struct guarded_mem *)call->objects[i])->image.pixel_bytes);
    return region[0] * region[1] * region[2] * pixel_bytes;
}

void timing_watch(struct call *call, struct guarded_command *command)
{
    static bool is_started;
    if (!is_started)
        is_started = !atexit(collect_at_exit);
    struct timing_watch watch = {.timed = {.command = command,
                                           .thread = gettid(),
                                           .called_ns = call->began_ns,
                                           .size_bytes = bytes_moved(call),
                                           .status = CL_QUEUED},
                                 .event = events_follow(call)};
    command_hold(command);
    if (!ARRAY_PUSH(&watches, watch))
        publish(&watch.timed);
}

void timing_forget(void)
{
    ARRAY_FOR_EACH(watch, &watches)
        command_drop(watch->timed.command);
    ARRAY_FREE(&watches);
    is_sweeping = false;
}
