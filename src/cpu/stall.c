#include "cpu/stall.h"

#include <inttypes.h>

#include "base/clock.h"

enum {
    /* One round may have begun while a thread still worked, and the next while it left its loop. */
    LIKELY_ROUNDS = 3,
    /* A longer one is time for which the process was stopped, or a thread had no core. */
    LONGEST_ROUND_NS = 250000000,
};

/* Those that the worker has taken, and that come after the one in hand. */
static uint64_t count_queued_groups(const struct worker *worker)
{
    const uint64_t *id = worker->frame.group_id, *count = worker->frame.group_count;
    uint64_t next = (id[2] * count[1] + id[1]) * count[0] + id[0] + 1;
    return worker->run_end - MIN(next, worker->run_end);
}

static void begin_round(struct stall *stall, uint64_t now_ns)
{
    stall->round++;
    stall->round_start_ns = now_ns;
    stall->arrived_count = 0;
    stall->queued_groups = 0;
}

/* True when the stall has lasted long enough to be reported. Needs the launch's lock. */
static bool note_spin(struct worker *worker, const struct abi_site *site)
{
    struct launch *launch = worker->launch;
    struct stall *stall = &launch->stall;
    uint64_t now_ns = clock_now_ns();
    unsigned joined_count = stall->joined_count;
    if (worker->frame.spin_count == ABI_SPINS_PER_CALL || joined_count != stall->known_count) {
        begin_round(stall, now_ns);
        stall->known_count = joined_count;
        stall->whole_rounds = stall->duration_ns = 0;
        stall->cause = WAIT_NONE;
    }
    if (worker->stall_round == stall->round)
        return false;
    worker->stall_round = stall->round;
    stall->queued_groups += count_queued_groups(worker);
    stall->cause = MAX(stall->cause, (enum wait_cause)site->detail);
    if (++stall->arrived_count < joined_count - stall->left_count)
        return false;
    stall->whole_rounds++;
    stall->duration_ns += MIN(now_ns - stall->round_start_ns, (uint64_t)LONGEST_ROUND_NS);
    stall->unstarted_groups = stall->queued_groups + launch->total_groups - launch->next_group;
    begin_round(stall, now_ns);
    if (stall->is_reported || stall->duration_ns < STALL_SECONDS * UINT64_C(1000000000))
        return false;
    return stall->is_reported = true;
}

static bool may_wait_for_host(const struct launch *launch)
{
    for (size_t i = 0; i < launch->object_count; i++)
        if (launch->objects[i].memory.is_fine_grained)
            return true;
    return false;
}

void stall_host_spin(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    struct launch *launch = worker->launch;
    /* A replay and a mirror run their groups in ways of their own. A refused access may be what
     * keeps a loop from ending, and has a report of its own. */
    if (launch->is_replay || launch->study || may_wait_for_host(launch) ||
        faults_has(&worker->faults, KIND_OUT_OF_BOUNDS) ||
        faults_has(&worker->faults, KIND_NULL_ACCESS))
        return;
    struct fault fault = {
        .kind = KIND_KERNEL_TIMEOUT, .site = &launch->code->sites[site], .count = 1};
    pthread_mutex_lock(&launch->lock);
    bool is_due = !launch->is_cancelled && note_spin(worker, fault.site);
    if (is_due) {
        host_place_lane(worker, lanes ? (unsigned)__builtin_ctzll(lanes) : 0, &fault);
        faults_report_stall(launch, &fault);
    }
    pthread_mutex_unlock(&launch->lock);
}

bool stall_is_likely(const struct launch *launch)
{
    return launch->stall.whole_rounds >= LIKELY_ROUNDS;
}

void stall_word(struct fault_words *words, const struct launch *launch)
{
    static const char *const hints[] = {
        [WAIT_NOTHING] = "nothing in the loop changes its condition; to see another work-item's "
                         "write, it must read with an atomic function",
        [WAIT_OWN_GROUP] = "the work-items of a group need not run at the same time: wait for "
                           "them with a barrier",
        [WAIT_ANY_GROUP] = "work-groups need not run at the same time, on any device: to wait for "
                           "others, end the kernel here and launch a second",
        [WAIT_LOCK] = "a lock must start free, and be released on every path, before any barrier",
    };
    const struct stall *stall = &launch->stall;
    enum wait_cause cause = stall->cause;
    text_puts(&words->detail, "\nall running work-items wait, so none is left to end the wait");
    if (cause == WAIT_ANY_GROUP && !stall->unstarted_groups) {
        text_puts(&words->hint, "every work-group has started: either nothing writes the awaited "
                                "value, or a work-item of the same group does, which takes a "
                                "barrier to wait for");
        return;
    }
    if (cause == WAIT_ANY_GROUP && launch->code->is_regrouped)
        text_puts(&words->detail, "; others cannot start until these end");
    else if (cause == WAIT_ANY_GROUP)
        text_printf(&words->detail,
                    "; %" PRIu64 " of the %" PRIu64 " work-groups cannot start until these end",
                    stall->unstarted_groups, launch->total_groups);
    text_puts(&words->hint, hints[cause]);
}
