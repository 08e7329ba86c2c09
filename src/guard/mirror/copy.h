/* The copy of a vendor's launch, from which it is mirrored, compared and captured.
 *
 * Reads of its memory go into the launch's chain, before the kernel and after it. They never block.
 * If the inputs come soon, the mirror runs before the kernel is enqueued, and so can keep it from
 * the device. If they cannot, as behind a user event, it runs late, when the launch is judged.
 *
 * These functions run without the lock, unless their comments say otherwise. */
#ifndef BELAY_GUARD_MIRROR_COPY_H
#define BELAY_GUARD_MIRROR_COPY_H

#include "guard/vendor/launch.h"
#include "launch/capture.h"
#include "launch/mirror.h"

/* What is known of all launches of one kernel. See history.c. */
struct history;

/* A reply of belay-mirror's. It may be declared OWNED. */
struct reflection {
    struct text record;
    const char *obstacle; /* why it has not run the launch, or NULL */
    struct mirror_facts facts;
    kind_set kinds, error_kinds; /* of its findings */
};

/* Host memory that the driver has pinned. NVIDIA's makes a read into any other memory wait, even
 * one that is enqueued as non-blocking, which must not happen behind a user event. */
struct pinned_memory {
    cl_command_queue queue;
    cl_mem buffer;
    char *mapped;
    size_t used_bytes;
};

struct launch_copy {
    struct companion companion;
    struct launch_value *value;
    struct history *history;
    struct guarded_mem **mems; /* for each argument: held, or NULL */
    const char *obstacle;      /* why the launch cannot be copied, or NULL */
    uint64_t counted_bytes;    /* towards the limit on all copies */
    cl_event last_read;        /* retained, or NULL. The memory must last until it has ended. */

    struct pinned_memory pinned; /* which has the inputs and outputs, if it is mapped */

    bool is_checked, is_compared; /* what the mirror is wanted for */
    bool may_wait;                /* for its inputs */
    bool is_gated;                /* it waits for a user event that has not been set */
    bool is_shared;               /* other commands may write parts of its buffers meanwhile */
    bool has_inputs, has_run, is_refused, runs_plain, is_unfinished;
    uint32_t sub_group_width;
    char **outputs; /* for each block that the kernel may write, if they are read */
    bool has_outputs;
    bool leaves_unset; /* by the mirror's word, which the outputs are to confirm */
    struct reflection reference;
    struct capture capture;
};

/* ---- describe.c ---- */

/* Fills in the value from the guard's records, with the lock; and then from the driver, without.
 * Each may set the obstacle. */
void describe_from_records(struct launch_copy *copy, const struct vendor_launch *launch);
void describe_from_driver(struct launch_copy *copy, const struct vendor_launch *launch);
/* False if the driver is going to refuse the launch. */
bool describe_is_valid(const struct vendor_launch *launch, const struct kernel_info *info);

/* ---- reads.c ---- */

/* Each adds reads to the launch's chain, and is false if it could not add them all. */
bool reads_add_inputs(struct launch_copy *copy, struct vendor_launch *launch);
bool reads_add_outputs(struct launch_copy *copy, struct vendor_launch *launch);
/* Whether the reads so far have succeeded within the time that the application can be kept. */
bool reads_await(struct launch_copy *copy, const struct vendor_launch *launch);
/* Whether they have ended, in any way. */
bool reads_have_ended(const struct launch_copy *copy);
/* Whether the copies that are pending take so much memory that more should wait. */
bool reads_are_piling_up(void);
void reads_free(struct launch_copy *copy);

/* ---- unset.c ---- */

/* Needs the lock. Whether the kernel may read a buffer that has unset bytes. */
bool unset_may_be_read(const struct launch_copy *copy);
/* Gives the value's blocks their unset stretches. */
void unset_recall(struct launch_copy *copy);
/* Notes what the launch writes, as far as its mirror shows. True if some bytes that it may write
 * are taken to stay unset, which unset_check_outputs() must then confirm. */
bool unset_note_launch(struct launch_copy *copy, const struct callsite *enqueued);
void unset_check_outputs(struct launch_copy *copy);
/* Needs the lock. For a launch that has no copy: it may write all that `info`, which may be NULL,
 * does not rule out. */
void unset_note_unseen(const struct guarded_kernel *kernel, const struct kernel_info *info);

/* ---- history.c ---- */

enum history_mark {
    MARK_DIVERGED = 1 << 0, /* so every launch is mirrored */
    MARK_DIFFERED = 1 << 1, /* so no more are reported */
    MARK_EXCUSED = 1 << 2,  /* a note has said why its results may differ */
};

/* Both need the lock. The first is NULL when memory runs out. The second says whether the launch
 * is unlike those that were checked before, and counts it as one of them. */
struct history *history_find(const struct program *program, const struct kernel_info *kernel);
bool history_admit(struct history *history, const struct launch_value *value, bool reads_unset);
/* Whether it had the mark before. */
bool history_mark(struct history *history, enum history_mark mark);
bool history_has(const struct history *history, enum history_mark mark);
/* Where the first launch with a gap was enqueued, so that there is one finding for a kernel. */
const struct callsite *history_first_gap(struct history *history, const struct callsite *site);

/* ---- reflect.c ---- */

/* Runs the launch on Belay's device, with these kinds on besides those of memory. */
struct reflection reflect(const struct launch_copy *copy, struct mirror_plan plan, kind_set checks);
/* What a block holds after the run, or NULL; and which of its bytes are unset. Both are borrowed.
 */
const char *reflection_bytes(const struct reflection *reflection, uint64_t block);
struct stretches reflection_unset(const struct reflection *reflection, uint64_t block);
struct bytes reflection_writers(const struct reflection *reflection, uint64_t block);
static inline bool reflection_is_whole(const struct reflection *reflection)
{
    return !reflection->obstacle && !reflection->facts.is_cut_short &&
           reflection->facts.share == MIRROR_WHOLE;
}

/* ---- findings.c ---- */

/* Whether the mirror has gone outside the launch's memory where the device need not have. */
bool findings_are_doubtful(const struct launch_copy *copy);
/* Reports those of the reference that have these kinds. Returns the kinds that were not suppressed.
 */
kind_set findings_publish(struct launch_copy *copy, const struct vendor_launch *launch,
                          kind_set kinds);
/* Reports "kernel 'NAME' PREDICATE" as `unchecked`. */
void findings_report_gap(struct history *history, const struct vendor_launch *launch,
                         const char *predicate, const char *cause);

/* ---- compare.c ---- */

/* For a launch that has its outputs and its reference. */
void compare_results(struct launch_copy *copy, const struct vendor_launch *launch);

#endif
