#include "guard/api/unchecked.h"

#include "guard/draft.h"
#include "guard/host/pins.h"

static const kind_set resting_on_order =
    KIND_BIT(KIND_HOST_USE_AFTER_FREE) | KIND_BIT(KIND_UNFLUSHED_POLL) | KIND_BIT(KIND_DEADLOCK) |
    KIND_BIT(KIND_QUEUE_RACE) | KIND_BIT(KIND_HOST_RACE) | KIND_BIT(KIND_UNMAPPED_ACCESS);
static const kind_set resting_on_objects =
    KIND_BIT(KIND_HOST_INACCESSIBLE) | KIND_BIT(KIND_INVALID_HANDLE) | KIND_BIT(KIND_LEAK);
static const kind_set resting_on_arguments =
    KIND_BIT(KIND_INVALID_HANDLE) | KIND_BIT(KIND_HOST_USE_AFTER_FREE) | KIND_BIT(KIND_MAPPED_USE) |
    KIND_BIT(KIND_QUEUE_RACE) | KIND_BIT(KIND_UNMAPPED_ACCESS);
static const kind_set resting_on_heap =
    KIND_BIT(KIND_HOST_OUT_OF_BOUNDS) | KIND_BIT(KIND_HOST_USE_AFTER_FREE);

static void list_kinds(struct draft *draft, kind_set kinds)
{
    const char *separator = "these may miss faults: ";
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds & KIND_BIT(kind)) {
            draft_add(draft, "%s%s", separator, kind_name(kind));
            separator = ", ";
        }
}

void unchecked_note_start(void)
{
    kind_set lost = guard.settings->checks & resting_on_heap;
    if (!lost || !guard.settings->is_under_run || guard.is_heap_tracked)
        return;
    struct draft *draft = draft_open(KIND_UNCHECKED, SEVERITY_WARNING, NULL,
                                     "the bounds and lifetimes of heap blocks are not checked");
    list_kinds(draft, lost);
    draft_hint(draft, "Belay's allocation hooks must come first: link the allocator dynamically, "
                      "and add to LD_PRELOAD instead of replacing it");
}

static void report_hook(enum kind lost, const char *title)
{
    if (!guard_is_checking(lost))
        return;
    struct draft *draft = draft_open(KIND_UNCHECKED, SEVERITY_WARNING, NULL, "%s", title);
    draft_add(draft, "one of Belay's locks was held by code that could not go on, as in a handler "
                     "of a signal or of fork\n");
    list_kinds(draft, KIND_BIT(lost));
}

/* A hook that gives up is in no state to report that itself. */
static void note_hooks(void)
{
    static bool has_told_of_release, has_told_of_mappings;
    if (!has_told_of_release && pins_have_missed_release()) {
        has_told_of_release = true;
        report_hook(KIND_HOST_USE_AFTER_FREE, "a release of memory was not checked");
    }
    if (!has_told_of_mappings && guard.is_heap_tracked && guard.hooks->has_lost_mappings()) {
        has_told_of_mappings = true;
        report_hook(KIND_HOST_OUT_OF_BOUNDS, "the bounds of mappings are no longer checked");
    }
}

/* The driver got the kernel as it is. No rule of the table runs for a call that is untracked. */
static void note_unfollowed_launch(const struct call *call)
{
    bool is_launch = call_is(call, API_clEnqueueNDRangeKernel) || call_is(call, API_clEnqueueTask);
    bool is_enqueued = call->status == CL_SUCCESS || call->is_syncing;
    if (!is_launch || !is_enqueued || !call->route->is_vendor || !guard_checks_kernels())
        return;
    struct draft *draft =
        draft_open(KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(), "a kernel runs unchecked");
    draft_label(draft, "enqueued");
    draft_add(draft,
              call->is_untracked
                  ? "the call names a handle that Belay does not know, or that has been released"
                  : "Belay did not see it created, or the driver does not describe it");
    if (call->is_untracked)
        draft_hint(draft, "the check invalid-handle says which");
}

static void note_lost_sight(const struct call *call)
{
    static kind_set reported;
    kind_set lost = (guard.may_miss_order ? resting_on_order : 0) |
                    (guard.may_miss_objects ? resting_on_objects : 0) |
                    (guard.may_miss_arguments ? resting_on_arguments : 0) |
                    (guard.may_miss_user_events ? KIND_BIT(KIND_DEADLOCK) : 0);
    lost &= guard.settings->checks & ~reported;
    if (!lost)
        return;
    reported |= lost;
    const char *fetched = (const char *)call_value(call, PARAM_func_name);
    struct draft *draft = draft_open(
        KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(), "some checks are off after %s%s",
        fetched ? "the program has fetched " : "", fetched ? fetched : call->api->name);
    draft_add(draft, fetched ? "Belay does not know this function, and does not see its calls\n"
                             : "Belay can no longer follow all that the program does\n");
    list_kinds(draft, lost);
}

void unchecked_note_call(const struct call *call)
{
    note_hooks();
    if (call->is_untracked || call->is_launch_unfollowed)
        note_unfollowed_launch(call);
    note_lost_sight(call);
}
