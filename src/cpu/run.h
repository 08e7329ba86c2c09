/* The insides of a launch, and of a thread that works on one. */
#ifndef BELAY_CPU_RUN_H
#define BELAY_CPU_RUN_H

#include <pthread.h>
#include <setjmp.h>

#include "base/array.h"
#include "cpu/launch.h"
#include "cpu/study.h"
#include "program/abi.h"
#include "program/fault.h"

/* An object, as all workers see it. */
struct launch_object {
    const char *name;
    struct launch_memory memory; /* without a base if it is in the arena */
    uint64_t
        entry_bytes; /* how far into it the kernel's offsets start: see launch_arg.offset_bytes */
    bool is_in_arena;
    uint64_t arena_offset;
    enum space space;
    uint64_t lane_bytes;
    bool is_interleaved;
    bool is_shadow; /* it holds the tags of another, and no fault is ever its own */
    uint64_t image[IMAGE_FIELD_COUNT];
};

enum { STALL_SECONDS = 3 }; /* after which one is reported */

/* See stall.h. */
struct stall {
    atomic_uint joined_count, left_count; /* of threads, if the kernel has loops */
    unsigned known_count;                 /* of those that had joined when the stall began */
    unsigned arrived_count;               /* in this round */
    uint64_t round, round_start_ns, queued_groups;
    uint64_t whole_rounds, duration_ns, unstarted_groups;
    enum wait_cause cause;
    bool is_reported;
};

struct launch {
    /* Without its arguments, and with the local size that the groups really have. */
    struct launch_request request;
    const struct abi_kernel *code;
    uint64_t group_count[3], total_groups;
    uint64_t asked_group_items; /* before any regrouping; 0 if the program left it open */
    uint64_t arena_bytes, arena_alignment;
    uint8_t *values;
    struct study *study; /* only in the mirror */

    _Atomic uint64_t next_group;
    _Atomic uint64_t busy_ns; /* summed over its threads; 0 if it is brief */
    atomic_int is_cancelled;
    atomic_bool has_timed_out;
    bool is_replay;   /* see shadow/replay.c */
    atomic_uint gaps; /* see shadow/gaps.h */

    /* Of monitor.c. */
    bool is_monitored;
    atomic_uint ticks;          /* since its first fault */
    atomic_bool has_runaway;    /* it was cancelled because a work-item kept faulting */
    struct faults early_faults; /* each worker's first at each place */

    pthread_mutex_t lock; /* for the four below */
    struct stall stall;
    struct launch_shadow *shadow;
    struct faults faults;
    struct text output;

    /* The kernel's own objects, and then those that it can reach indirectly, by ascending address.
     */
    size_t object_count;
    struct launch_object objects[];
};

/* The work-item that a worker would blame for a launch that does not end: see monitor.c. */
struct suspect {
    uint64_t work_item[3];
    unsigned last_tick, faulty_ticks;
};

struct worker {
    struct abi_frame frame; /* first, so that the host's functions can find the rest */
    struct launch *launch;
    ARRAY(struct abi_bounds) bounds;
    uint8_t *mapping; /* the arena and its margins */
    size_t mapping_bytes;
    struct faults faults;
    struct watcher *watcher;   /* while it looks for data races */
    bool has_diverged;         /* in the work-group that it is running */
    unsigned found_ranges;     /* in this launch. The frame has the latest. */
    bool has_reported;         /* the frame's `reported` is not empty */
    struct notebook *notebook; /* once a kernel has had notices */
    struct suspect suspect;
    uint64_t run_end;     /* the number of the group after those that it has taken */
    uint64_t stall_round; /* in which it last reported a wait */
    bool must_stop; /* the host's function in hand is to leave the kernel, through `way_out` */
    jmp_buf way_out;
    uint8_t spare[ABI_MAX_ACCESS_BYTES + ABI_SPARE_SLACK_BYTES]; /* for a refused access */
};

/* In fault_report.c: makes findings of a launch's faults, and answers as launch_finish() does. */
bool faults_report(struct launch *launch, struct text *why);
/* Makes findings of what is new among the early faults of a launch that is still running. */
void faults_report_early(struct launch *launch);
/* Warns that a launch, which goes on running, waits for ever at `fault`. Needs its lock. */
void faults_report_stall(const struct launch *launch, const struct fault *fault);

static inline struct worker *worker_of(struct abi_frame *frame)
{
    return (struct worker *)frame;
}

/* In host.c. */
extern abi_host_function *const host_functions[HOST_CALL_COUNT];
/* Both answer as faults_add() does. The second first makes it a fault of the items in `lanes`. */
uint64_t host_add_fault(struct worker *worker, const struct fault *fault);
uint64_t host_record(struct worker *worker, struct fault fault, uint64_t lanes);
void host_find_global_id(const struct worker *worker, const uint64_t local_id[3],
                         uint64_t global_id[3]);
/* Makes a lane's work-item the fault's. */
void host_place_lane(const struct worker *worker, unsigned lane, struct fault *fault);

#endif
