/* Most of a program's synchronisation is out of the guard's sight, so a race is told from an
 * orderly hand-over by what becomes of the values. It takes all of these:
 *
 * - One thread's value is replaced by another thread's, before any launch has used it.
 * - The first thread then launches the kernel, without having set the argument again or joined a
 *   thread.
 * - The second launches it too, before or after. So it did not set the value for the first. */
#include "guard/api/argument_race.h"

#include <xxhash.h>

#include "base/alloc.h"
#include "guard/api/arguments.h"
#include "guard/draft.h"

struct assignment {
    uint64_t thread;       /* 0 if there has been none */
    uint64_t digest;       /* of the value */
    uint64_t launch_count; /* of the kernel, at the time */
    unsigned join_count;   /* of the thread, at the time */
    void *return_address;
};

struct arg_history {
    struct assignment current;
    struct assignment lost; /* the latest that another thread replaced while it was unused */
    const struct callsite *replaced;
    bool is_used_by_rival;           /* a thread other than the loser has set it and launched */
    bool has_loser_launched;         /* on the current value */
    const struct callsite *launched; /* by the loser */
};

struct kernel_history {
    uint64_t launch_count;
    bool has_losses; /* ever */
    struct arg_history args[];
};

/* Unlike its id or the address of its variables, this is never another thread's later. */
static uint64_t own_thread(void)
{
    static _Thread_local uint64_t number;
    static uint64_t thread_count;
    if (!number)
        number = ++thread_count;
    return number;
}

static unsigned own_join_count(void)
{
    return guard.hooks ? guard.hooks->count_joins() : 0;
}

static struct kernel_history *history_of(struct guarded_kernel *kernel)
{
    if (!kernel->history && guard_is_checking(KIND_ARGUMENT_RACE))
        kernel->history = alloc_zeroed(sizeof(struct kernel_history) +
                                       kernel->arg_count * sizeof(struct arg_history));
    return kernel->history;
}

void argument_race_note_set(struct call *call, struct guarded_kernel *kernel, unsigned index,
                            size_t size_bytes, const void *value)
{
    struct kernel_history *history = index < kernel->arg_count ? history_of(kernel) : NULL;
    if (!history)
        return;
    struct arg_history *arg = &history->args[index];
    struct assignment before = arg->current;
    arg->current =
        (struct assignment){own_thread(), value ? XXH3_64bits(value, size_bytes) : size_bytes,
                            history->launch_count, own_join_count(), call->return_address};
    arg->has_loser_launched = false;
    if (arg->lost.thread == arg->current.thread)
        arg->lost.thread = 0;
    if (before.thread && before.thread != arg->current.thread &&
        before.launch_count == history->launch_count && before.digest != arg->current.digest) {
        *arg = (struct arg_history){arg->current, before, .replaced = callsite_current()};
        history->has_losses = true;
    }
}

static void report_race(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                        struct arg_history arg)
{
    char name[LONGEST_ARG_NAME];
    arguments_name(call, kernel, index, name, sizeof name);
    struct draft *draft =
        draft_open(KIND_ARGUMENT_RACE, SEVERITY_WARNING, arg.launched,
                   "%s of kernel '%s' was replaced by another thread before this launch", name,
                   kernel_name_of(kernel));
    draft_label(draft, "enqueued");
    draft_add(draft, "both threads set it and launched the kernel, and this launch got the other's "
                     "value");
    draft_hint(draft, "arguments belong to the kernel object: create one for each thread, or hold "
                      "one lock from the first clSetKernelArg to the enqueue. If the other's value "
                      "is meant, remove this thread's call, which has no effect");
    draft_relate(draft, callsite_intern(&arg.lost.return_address, 1), "set by this thread");
    draft_relate(draft, arg.replaced, "replaced by the other");
}

/* True once the loss of the argument's value is known to be a race. */
static bool note_use(struct arg_history *arg)
{
    uint64_t thread = own_thread();
    if (thread == arg->current.thread) {
        arg->is_used_by_rival = true;
    } else if (thread == arg->lost.thread) {
        if (arg->lost.digest == arg->current.digest || arg->lost.join_count != own_join_count()) {
            arg->lost.thread = 0;
            return false;
        }
        arg->has_loser_launched = true;
        arg->launched = callsite_current();
    }
    return arg->is_used_by_rival && arg->has_loser_launched;
}

void argument_race_note_launch(struct call *call, struct guarded_kernel *kernel)
{
    struct kernel_history *history = kernel->history;
    if (!history)
        return;
    history->launch_count++;
    for (unsigned i = 0; history->has_losses && i < kernel->arg_count; i++) {
        struct arg_history *arg = &history->args[i];
        if (!arg->lost.thread || !note_use(arg) || guard.may_miss_arguments)
            continue;
        arg->lost.thread = 0;
        report_race(call, kernel, i, *arg);
    }
}
