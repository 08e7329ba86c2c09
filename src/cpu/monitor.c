#include "cpu/monitor.h"

#include <string.h>
#include <time.h>

#include "base/settings.h"
#include "base/thread.h"

/* Time is counted in the thread's ticks. Unlike the clock, they stand still while the process is
 * stopped, as by a debugger, and a worker reads them for nothing. */
enum {
    TICKS_PER_SECOND = 4,
    REPORT_TICKS = TICKS_PER_SECOND,
    RUNAWAY_TICKS = MONITOR_RUNAWAY_SECONDS * TICKS_PER_SECOND,
    QUIET_TICKS = 3, /* without a fault, after which another work-item becomes the suspect */
    NEAR_DISTANCE = 1 << 20, /* in bytes or pixels */
};

static struct monitor {
    pthread_mutex_t lock; /* also for each launch's `early_faults` */
    ARRAY(struct launch *) launches;
    bool has_thread;
} monitor = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The child of a fork has neither the thread nor the launches. The lock may be held, and the array
 * half changed, so both are abandoned. */
static void start_afresh(void)
{
    monitor = (struct monitor){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

/* False once there is no launch left, when the thread must end. */
static bool tick(void)
{
    pthread_mutex_lock(&monitor.lock);
    for (size_t i = 0; i < monitor.launches.count; i++)
        if (++monitor.launches.items[i]->ticks >= REPORT_TICKS)
            faults_report_early(monitor.launches.items[i]);
    bool has_launches = monitor.has_thread = monitor.launches.count > 0;
    pthread_mutex_unlock(&monitor.lock);
    return has_launches;
}

static void *keep_ticking(void *unused)
{
    (void)unused;
    do
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND}, NULL);
    while (tick());
    return NULL;
}

/* Without the memory or the thread, the fault is reported when the launch ends. */
static void add_early_fault(struct launch *launch, const struct fault *fault)
{
    pthread_mutex_lock(&monitor.lock);
    launch->is_monitored = launch->is_monitored || ARRAY_PUSH(&monitor.launches, launch);
    if (launch->is_monitored)
        faults_add(&launch->early_faults, fault);
    monitor.has_thread = monitor.has_thread || thread_start("belay-monitor", 0, keep_ticking, NULL);
    pthread_mutex_unlock(&monitor.lock);
}

/* Accesses that are made in spite of their fault leave a kernel on its usual course. */
static bool is_refused_access(const struct fault *fault)
{
    return fault->kind == KIND_OUT_OF_BOUNDS || fault->kind == KIND_NULL_ACCESS ||
           (fault->kind == KIND_READ_ONLY_WRITE && fault->is_fatal);
}

static bool is_near(const struct launch *launch, const struct fault *fault)
{
    if (!fault->is_pixel) {
        uint64_t size_bytes = launch->objects[fault->object].memory.size_bytes;
        return (uint64_t)fault->offset + NEAR_DISTANCE < size_bytes + 2 * (uint64_t)NEAR_DISTANCE;
    }
    for (size_t i = 0; i < COUNT(fault->pixel); i++)
        if (fault->pixel[i] < -NEAR_DISTANCE || fault->pixel[i] > NEAR_DISTANCE)
            return false;
    return true;
}

/* A small overrun that has no say in when a loop ends would not stop the kernel without Belay,
 * however often it is repeated. */
static bool may_never_end(const struct launch *launch, const struct fault *fault)
{
    return fault->kind != KIND_OUT_OF_BOUNDS || fault->site->may_end_loop ||
           !is_near(launch, fault);
}

/* A worker follows one work-item at a time, for as long as it goes on faulting. So it finds one
 * that never stops, also among others that take turns with it in a vector or between barriers. */
static bool has_run_away(struct worker *worker, const struct fault *fault)
{
    struct suspect *suspect = &worker->suspect;
    unsigned now = atomic_load_explicit(&worker->launch->ticks, memory_order_relaxed);
    if (now == suspect->last_tick)
        return false;
    if (!memcmp(suspect->work_item, fault->work_item, sizeof suspect->work_item)) {
        suspect->last_tick = now;
        return ++suspect->faulty_ticks >= RUNAWAY_TICKS;
    }
    if (!suspect->faulty_ticks || now - suspect->last_tick >= QUIET_TICKS) {
        *suspect = (struct suspect){.last_tick = now, .faulty_ticks = 1};
        memcpy(suspect->work_item, fault->work_item, sizeof suspect->work_item);
    }
    return false;
}

static void end_launch(struct worker *worker, const struct fault *cause)
{
    if (atomic_exchange(&worker->launch->has_runaway, true))
        return;
    struct fault fault = {.kind = KIND_KERNEL_TIMEOUT,
                          .site = cause->site,
                          .is_fatal = true,
                          .count = 1,
                          .has_work_item = true};
    memcpy(fault.work_item, cause->work_item, sizeof fault.work_item);
    faults_add(&worker->faults, &fault);
    launch_time_out(worker->launch);
}

void monitor_note_fault(struct worker *worker, const struct fault *fault, bool is_new)
{
    struct launch *launch = worker->launch;
    /* Which races are reported is settled only by the replay, and a timeout ends the launch. */
    if (launch->is_replay || fault->kind == KIND_DATA_RACE || fault->kind == KIND_KERNEL_TIMEOUT)
        return;
    if (is_new)
        add_early_fault(launch, fault);
    if (!is_refused_access(fault))
        return;
    if (may_never_end(launch, fault) && has_run_away(worker, fault) &&
        !settings_get()->kernel_timeout_ns)
        end_launch(worker, fault);
    worker->must_stop = atomic_load_explicit(&launch->has_runaway, memory_order_relaxed);
}

void monitor_forget(struct launch *launch)
{
    if (!launch->is_monitored)
        return;
    pthread_mutex_lock(&monitor.lock);
    for (size_t i = 0; i < monitor.launches.count; i++)
        if (monitor.launches.items[i] == launch)
            monitor.launches.items[i] = monitor.launches.items[--monitor.launches.count];
    pthread_mutex_unlock(&monitor.lock);
    launch->is_monitored = false;
    ARRAY_FOR_EACH(fault, &launch->early_faults) {
        fault->count = 0; /* the workers have counted it too */
        if (fault->reported_count)
            faults_add(&launch->faults, fault);
    }
    ARRAY_FREE(&launch->early_faults);
}
