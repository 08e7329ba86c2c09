/* One thread's share of a launch: it takes runs of work-groups until there are none. */
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/processor.h"
#include "base/settings.h"
#include "base/stack.h"
#include "cpu/run.h"
#include "cpu/shadow/shadow.h"
#include "cpu/suspect/suspect.h"

enum {
    KEPT_ARENA_BYTES = 16 << 20,
    KERNEL_STACK_BYTES = 1 << 20, /* for spilled registers: private arrays are in the arena */
    NEW_STACK_BYTES = 8 << 20,    /* for an application's thread that has less than that */
    RUNS_PER_THREAD = 8,
    MAX_RUN_UNDER_TIMEOUT = 64,
};

static pthread_key_t worker_key;

static void release_arena(struct worker *worker)
{
    if (worker->mapping)
        munmap(worker->mapping, worker->mapping_bytes);
    worker->mapping = NULL;
    worker->mapping_bytes = 0;
}

static void destroy_worker(void *data)
{
    struct worker *worker = data;
    release_arena(worker);
    notebook_destroy(worker->notebook);
    ARRAY_FREE(&worker->bounds);
    ARRAY_FREE(&worker->faults);
    free(worker);
}

__attribute__((constructor)) static void create_key(void)
{
    pthread_key_create(&worker_key, destroy_worker);
}

static struct worker *get_worker(void)
{
    struct worker *worker = pthread_getspecific(worker_key);
    if (worker)
        return worker;
    worker = alloc_aligned(_Alignof(struct worker), sizeof *worker);
    if (!worker)
        return NULL;
    memset(worker, 0, sizeof *worker);
    memcpy((void *)worker->frame.host, (const void *)host_functions, sizeof worker->frame.host);
    if (!pthread_setspecific(worker_key, worker))
        return worker;
    free(worker);
    return NULL;
}

static bool reserve_arena(struct worker *worker, size_t size_bytes)
{
    size_bytes += 2 * (size_t)ABI_ARENA_MARGIN;
    if (size_bytes <= worker->mapping_bytes)
        return true;
    release_arena(worker);
    void *pages = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    worker->mapping = pages;
    worker->mapping_bytes = size_bytes;
    return true;
}

static struct abi_bounds bounds_of(const struct worker *worker, const struct launch_object *object)
{
    uint8_t *base =
        object->is_in_arena ? worker->frame.arena + object->arena_offset : object->memory.base;
    uint64_t size_bytes =
        object->memory.size_bytes - MIN(object->entry_bytes, object->memory.size_bytes);
    struct abi_bounds bounds = {.base = base ? base + object->entry_bytes : NULL,
                                .read_bytes = size_bytes,
                                .write_bytes = object->memory.is_read_only ? 0 : size_bytes,
                                .entry_bytes = object->entry_bytes,
                                .lane_bytes = object->lane_bytes,
                                .space = object->space};
    memcpy(bounds.image, object->image, sizeof bounds.image);
    return bounds;
}

static bool join(struct worker *worker, struct launch *launch)
{
    if (!reserve_arena(worker, launch->arena_bytes + launch->arena_alignment) ||
        !ARRAY_RESERVE(&worker->bounds, launch->object_count) || !suspect_join(worker, launch) ||
        !shadow_join(worker, launch))
        return false;
    const struct launch_request *request = &launch->request;
    struct abi_frame *frame = &worker->frame;
    worker->launch = launch;
    frame->work_dim = request->work_dim;
    for (unsigned dim = 0; dim < 3; dim++) {
        frame->global_offset[dim] = request->global_offset[dim];
        frame->global_size[dim] = request->global_size[dim];
        frame->enqueued_local_size[dim] = request->local_size[dim];
        frame->group_count[dim] = launch->group_count[dim];
        frame->local_id[dim] = 0;
    }
    worker->has_diverged = worker->must_stop = false;
    worker->suspect = (struct suspect){0};
    worker->found_ranges = 0;
    worker->stall_round = 0;
    memset(frame->ranges, 0, sizeof frame->ranges);
    if (worker->has_reported)
        memset(frame->reported, 0, sizeof frame->reported);
    worker->has_reported = false;
    frame->private_offset = 0;
    frame->values = launch->values;
    frame->arena = worker->mapping + ABI_ARENA_MARGIN;
    frame->arena += -(uintptr_t)frame->arena & (launch->arena_alignment - 1);
    frame->bounds = worker->bounds.items;
    frame->is_cancelled = &launch->is_cancelled;
    for (size_t i = 0; i < launch->object_count; i++) {
        uint64_t shadow = i < launch->code->object_count ? launch->code->objects[i].shadow : 0;
        frame->bounds[i] = bounds_of(worker, &launch->objects[i]);
        frame->bounds[i].shadow = shadow ? shadow : launch->code->objects[OBJECT_NONE].shadow;
    }
    shadow_share_cells(worker);
    return true;
}

static void run_code(struct worker *worker, uint64_t group_count)
{
    if (!_setjmp(worker->way_out))
        worker->launch->code->run(&worker->frame, group_count);
}

/* One call runs groups of one size in one row, and the last of a row may be smaller than the
 * others. */
static void run_groups(struct worker *worker, uint64_t first, uint64_t count)
{
    const struct launch *launch = worker->launch;
    struct abi_frame *frame = &worker->frame;
    worker->run_end = first + count;
    while (count && !atomic_load_explicit(&launch->is_cancelled, memory_order_relaxed)) {
        uint64_t rest = first;
        for (unsigned dim = 0; dim < 3; dim++) {
            uint64_t size = frame->enqueued_local_size[dim];
            frame->group_id[dim] = rest % frame->group_count[dim];
            rest /= frame->group_count[dim];
            frame->local_size[dim] =
                MIN(size, frame->global_size[dim] - frame->group_id[dim] * size);
        }
        uint64_t whole = frame->global_size[0] / frame->enqueued_local_size[0];
        uint64_t taken = whole > frame->group_id[0] ? MIN(count, whole - frame->group_id[0]) : 1;
        run_code(worker, taken);
        first += taken;
        count -= taken;
    }
    if (count)
        atomic_store(&worker->launch->has_timed_out, true);
}

/* Runs shrink as the work runs out, so that threads end together. */
static void take_runs(void *data)
{
    struct worker *worker = data;
    struct launch *launch = worker->launch;
    unsigned threads = launch_parallelism(launch);
    uint64_t first = atomic_load_explicit(&launch->next_group, memory_order_relaxed);
    while (first < launch->total_groups) {
        uint64_t left = launch->total_groups - first,
                 count = threads > 1 ? MAX(left / ((uint64_t)RUNS_PER_THREAD * threads), 1) : left;
        if (settings_get()->kernel_timeout_ns && !atomic_load(&launch->is_cancelled))
            count = MIN(count, MAX_RUN_UNDER_TIMEOUT);
        if (launch->study)
            count = MIN(left, launch->study->run_groups);
        if (atomic_compare_exchange_weak_explicit(&launch->next_group, &first, first + count,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            if (!launch->study || launch->study->admits(launch->study, first, count))
                run_groups(worker, first, count);
            first += count;
        }
    }
}

static bool work(struct worker *worker)
{
    uint64_t state = processor_enter_kernel();
    bool has_run = true, may_stall = worker->launch->code->has_loops;
    if (may_stall)
        worker->launch->stall.joined_count++;
    if (stack_has_room(KERNEL_STACK_BYTES))
        take_runs(worker);
    else
        has_run = stack_call_with_room(NEW_STACK_BYTES, take_runs, worker);
    if (may_stall)
        worker->launch->stall.left_count++;
    processor_leave_kernel(state);
    shadow_leave(worker);
    suspect_leave(worker);
    return has_run;
}

void launch_work(struct launch *launch)
{
    if (!launch->code->run ||
        atomic_load_explicit(&launch->next_group, memory_order_relaxed) >= launch->total_groups)
        return;
    struct worker *worker = get_worker();
    uint64_t start_ns = launch_is_brief(launch) ? 0 : clock_now_ns();
    /* A thread that lacks the memory leaves the work to any that has it. */
    if (!worker || !join(worker, launch) || !work(worker))
        return;
    if (start_ns)
        launch->busy_ns += clock_now_ns() - start_ns;
    if (worker->faults.count || worker->faults.has_lost_failure) {
        pthread_mutex_lock(&launch->lock);
        ARRAY_FOR_EACH(fault, &worker->faults)
            faults_add(&launch->faults, fault);
        launch->faults.has_lost_failure |= worker->faults.has_lost_failure;
        pthread_mutex_unlock(&launch->lock);
        worker->faults.has_lost_failure = false;
        worker->faults.count = 0;
    }
    if (worker->mapping_bytes > KEPT_ARENA_BYTES)
        release_arena(worker);
}
