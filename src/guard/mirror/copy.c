/* The life of a launch's copy. */
#include "guard/mirror/copy.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/mirror/rules.h"
#include "guard/order/command.h"
#include "guard/vendor/steps.h"
#include "report/session.h"

/* Of a launch that is checked but not compared. A larger one is sampled. */
enum { MOST_CHECKED_ITEMS = 1 << 20 };

/* The kinds that only the mirror can find, or find in full. */
#define KINDS_OF_MIRROR                                                                            \
    ((KINDS_OF_KERNELS & KINDS_OPTIONAL) | KINDS_OF_MISUSE | KIND_BIT(KIND_BARRIER_DIVERGENCE))

/* A write to a read-only buffer is only a warning, and every device carries it out. */
static bool is_faulty(const struct reflection *reflection)
{
    return reflection->error_kinds & (KINDS_OF_MEMORY | KIND_BIT(KIND_BARRIER_DIVERGENCE)) ||
           reflection->kinds & KIND_BIT(KIND_MISALIGNED_ACCESS);
}

static bool is_mirrored(const struct launch_copy *copy)
{
    return copy->is_checked || copy->is_compared;
}

static void report_gap(struct launch_copy *copy, const struct vendor_launch *launch,
                       const char *cause)
{
    if (is_mirrored(copy))
        findings_report_gap(copy->history, launch, "is not mirrored on Belay's device", cause);
    copy->is_checked = copy->is_compared = false;
}

static struct finding_listener *listen(struct launch_copy *copy)
{
    return finding_swap_listener(guard.settings->capture_path ? &copy->capture.listener : NULL);
}

/* ---- The mirror ---- */

static const char *find_obstacle(const struct launch_copy *copy)
{
    if (copy->value->program->global_variable_bytes)
        return "its program has variables whose values only the device knows";
    if (copy->value->kernel->uses_sub_groups && !copy->sub_group_width)
        return "the driver does not say which work-items make up its sub-groups";
    return NULL;
}

static void report_coverage(struct launch_copy *copy, const struct vendor_launch *launch)
{
    const struct mirror_facts *facts = &copy->reference.facts;
    session_count_coverage(COVERED_MIRRORED);
    if (reflection_is_whole(&copy->reference))
        return;
    session_count_coverage(COVERED_SAMPLED);
    OWNED struct text cause = {0};
    if (facts->is_cut_short)
        text_printf(&cause, "a work-group had not ended after twice the --mirror-time of %g s",
                    (double)guard.settings->mirror_time_ns / 1e9);
    else
        text_printf(&cause, "the mirror ran %.2g%% of the work-groups of a large launch",
                    (double)facts->share * 100 / (double)MIRROR_WHOLE);
    /* What the other work-groups would have added is not known. */
    if (copy->is_compared && (facts->is_cut_short || facts->has_atomics)) {
        text_puts(&cause, ", so its results are not compared");
        copy->is_compared = false;
    }
    findings_report_gap(copy->history, launch, "is only partly mirrored on Belay's device",
                        text_string(&cause));
}

/* Returns the kinds that it has reported. */
static kind_set run_mirror(struct launch_copy *copy, const struct vendor_launch *launch)
{
    struct mirror_plan plan = {.time_ns = guard.settings->mirror_time_ns,
                               .most_items = copy->is_compared ? 0 : MOST_CHECKED_ITEMS,
                               .most_share = MIRROR_WHOLE,
                               .wants_bytes = copy->is_compared};
    copy->reference = reflect(copy, plan, copy->is_checked ? guard.settings->checks : 0);
    copy->has_run = true;
    if (copy->reference.obstacle || findings_are_doubtful(copy)) {
        report_gap(copy, launch,
                   copy->reference.obstacle
                       ? copy->reference.obstacle
                       : "there it goes outside the memory that Belay knows of");
        return 0;
    }
    report_coverage(copy, launch);
    /* The results of a faulty kernel are undefined. Its checked kernel can make it safe. */
    if (is_faulty(&copy->reference))
        copy->is_compared = false;
    bool is_plain = copy->runs_plain || copy->is_compared;
    struct finding_listener *before = listen(copy);
    kind_set kinds = findings_publish(copy, launch,
                                      KINDS_OF_MIRROR | KIND_BIT(KIND_UNCHECKED) |
                                          (is_plain ? KINDS_OF_MEMORY : 0));
    finding_swap_listener(before);
    if (kinds & KIND_BIT(KIND_BARRIER_DIVERGENCE))
        history_mark(copy->history, MARK_DIVERGED);
    return kinds;
}

static void note_inputs(struct launch_copy *copy)
{
    copy->has_inputs = true;
    copy->capture.value = copy->value;
    capture_note_inputs(&copy->capture);
}

/* ---- The steps of a companion ---- */

static const char *start_reads(struct launch_copy *copy, struct vendor_launch *launch)
{
    if (!copy->obstacle)
        describe_from_driver(copy, launch);
    if (copy->obstacle)
        return copy->obstacle;
    if (!capture_admit(&copy->capture, copy->value))
        return "it has more than 1 GiB of memory";
    return reads_add_inputs(copy, launch) ? NULL : "its memory cannot be copied";
}

/* The inputs of a launch that is only copied in case it has a finding need no wait. */
static void take_inputs(struct launch_copy *copy, struct vendor_launch *launch)
{
    bool is_named = capture_is_named(copy->capture.kernel_name);
    bool is_early = copy->may_wait && (is_mirrored(copy) || is_named || reads_are_piling_up()) &&
                    reads_await(copy, launch);
    if (is_early)
        launches_collect(NULL, 0, false);
    /* Behind a user event, a write that is enqueued later may come first. */
    if (is_early || (copy->may_wait && !is_mirrored(copy)))
        unset_recall(copy);
    if (is_early)
        note_inputs(copy);
}

/* With a local size of Belay's own choosing, it need not be the device's barrier that diverges. */
static bool is_dangerous(const struct launch_copy *copy, kind_set reported_kinds)
{
    return reported_kinds & KIND_BIT(KIND_BARRIER_DIVERGENCE) && copy->value->local_size[0] &&
           guard.settings->on_fault != ON_FAULT_CONTINUE;
}

static enum course begin(struct companion *companion, struct vendor_launch *launch)
{
    struct launch_copy *copy = (struct launch_copy *)companion;
    if (!copy->obstacle && !describe_is_valid(launch, copy->value->kernel)) {
        copy->is_checked = copy->is_compared = false;
        copy->obstacle = "the driver should have refused it";
    }
    uint64_t pause = watchdog_pause();
    copy->obstacle = start_reads(copy, launch);
    if (copy->obstacle || find_obstacle(copy))
        report_gap(copy, launch, copy->obstacle ? copy->obstacle : find_obstacle(copy));
    if (copy->obstacle)
        capture_note_inputs(&copy->capture);
    else
        take_inputs(copy, launch);
    if (copy->has_inputs && is_mirrored(copy))
        copy->is_refused = is_dangerous(copy, run_mirror(copy, launch));
    watchdog_resume(pause);
    copy->runs_plain = copy->is_compared;
    return copy->is_refused ? COURSE_REFUSED : copy->runs_plain ? COURSE_PLAIN : COURSE_USUAL;
}

static void end(struct companion *companion, struct vendor_launch *launch)
{
    struct launch_copy *copy = (struct launch_copy *)companion;
    if (copy->obstacle) {
        WITH_LOCK()
            unset_note_unseen(launch->kernel, NULL);
        return;
    }
    /* A checked kernel counts itself. */
    copy->is_unfinished = !launch->checked && is_mirrored(copy);
    session_count_unfinished(UNFINISHED_LAUNCHES, copy->is_unfinished);
    if (unset_note_launch(copy, launch->site) | copy->is_compared)
        copy->has_outputs = reads_add_outputs(copy, launch);
    if (copy->is_compared && !copy->has_outputs)
        report_gap(copy, launch, "its results cannot be copied");
}

static struct finding_listener *judge(struct companion *companion, struct vendor_launch *launch,
                                      struct text *why)
{
    struct launch_copy *copy = (struct launch_copy *)companion;
    uint64_t pause = watchdog_pause();
    if (copy->is_refused)
        text_printf(why, "divergent barrier in kernel '%s', which was not run",
                    launch->kernel->name);
    if (!copy->obstacle && !copy->has_inputs)
        note_inputs(copy);
    if (copy->has_run)
        unset_check_outputs(copy);
    else if (is_mirrored(copy))
        run_mirror(copy, launch);
    struct finding_listener *before = listen(copy);
    if (copy->is_compared)
        compare_results(copy, launch);
    watchdog_resume(pause);
    return finding_swap_listener(before);
}

static void free_copy(struct launch_copy *copy)
{
    reads_free(copy);
    value_destroy(copy->value);
    text_free(&copy->reference.record);
    free((void *)copy->mems);
    free(copy);
}

static void free_after_reads(cl_event event, cl_int status, void *copy)
{
    (void)event, (void)status;
    struct interruption interruption = call_begin_own();
    free_copy(copy);
    call_continue(interruption);
}

/* Needs the lock. */
static void drop_records(struct launch_copy *copy)
{
    for (unsigned i = 0; copy->value && copy->mems && i < copy->value->kernel->arg_count; i++)
        record_drop((struct record *)copy->mems[i]);
}

/* Reads are still pending if the driver has refused the kernel after them. */
static void destroy(struct companion *companion)
{
    struct launch_copy *copy = (struct launch_copy *)companion;
    WITH_LOCK()
        drop_records(copy);
    session_count_unfinished(UNFINISHED_LAUNCHES, -copy->is_unfinished);
    if (reads_have_ended(copy))
        free_copy(copy);
    else
        vendor->clSetEventCallback(copy->last_read, CL_COMPLETE, free_after_reads, copy);
}

/* ---- The rule ---- */

/* Whether commands that nothing orders with this one may exist. */
static bool is_shared(const struct guarded_queue *queue)
{
    return queue->is_out_of_order || guard.has_several_queues || guard.has_svm ||
           guard.may_miss_order;
}

static bool has_mapping(const struct launch_copy *copy)
{
    for (unsigned i = 0; i < copy->value->kernel->arg_count; i++)
        if (copy->mems[i] && copy->mems[i]->root->mapped[ACCESS_WRITE].root)
            return true;
    return false;
}

static void choose_work(struct launch_copy *copy, const struct call *call)
{
    bool wants_checks = guard.settings->checks & KINDS_OF_KERNELS & KINDS_OPTIONAL;
    copy->is_checked = wants_checks && (copy->obstacle || history_admit(copy->history, copy->value,
                                                                        unset_may_be_read(copy)));
    copy->is_compared = guard.settings->compare;
    copy->is_gated = command_find_gate(call->command);
    copy->may_wait = !callback_depth && !guard.is_forked && !copy->is_gated;
    copy->is_shared = is_shared(call->command->queue) || (!copy->obstacle && has_mapping(copy));
    if (wants_checks && !copy->is_checked)
        session_count_coverage(COVERED_SKIPPED);
}

/* NULL if the launch needs none, or cannot have one. */
static struct launch_copy *create_copy(const struct call *call, const struct vendor_launch *launch,
                                       const struct kernel_info *info)
{
    static const struct companion_steps steps = {begin, end, judge, destroy};
    struct history *history = history_find(launch->build->program, info);
    struct launch_copy *copy = history ? alloc_zeroed(sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = (struct launch_copy){.companion = {&steps}, .history = history};
    capture_open(&copy->capture, info->name);
    describe_from_records(copy, launch);
    choose_work(copy, call);
    if (is_mirrored(copy) || capture_is_on())
        return copy;
    drop_records(copy);
    free_copy(copy);
    return NULL;
}

static void report_unread(const struct call *call, const struct guarded_kernel *kernel)
{
    static const char cause[] = "Belay could not read its program, or follow its launch";
    static bool has_warned;
    const char *name = kernel_name_of(kernel);
    if (guard_mirrors_launches()) {
        struct draft *draft = draft_open(KIND_UNCHECKED, SEVERITY_WARNING, call->command->site,
                                         "kernel '%s' is not mirrored on Belay's device", name);
        draft_label(draft, "enqueued");
        draft_add(draft, "%s", cause);
    }
    if (capture_is_on() && capture_is_named(name) && !has_warned) {
        has_warned = true;
        finding_print("belay: warning: a launch of kernel '%s' is not captured: %s\n", name, cause);
    }
}

void mirror_prepare(struct call *call, struct guarded_kernel *kernel)
{
    if (!call->route->is_vendor || !guard_copies_launches())
        return;
    struct vendor_launch *launch = (struct vendor_launch *)call->launch;
    const struct kernel_info *info =
        launch && launch->build ? build_find_kernel(launch->build, kernel) : NULL;
    struct launch_copy *copy = info ? create_copy(call, launch, info) : NULL;
    if ((launch || call->is_launch_unfollowed) && guard_mirrors_launches())
        session_count_coverage(COVERED_LAUNCHED);
    if (!info && (launch || call->is_launch_unfollowed))
        report_unread(call, kernel);
    if (copy)
        launch->companion = &copy->companion;
    else
        unset_note_unseen(kernel, info);
}
