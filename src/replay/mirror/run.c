#include <pthread.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/settings.h"
#include "cpu/executable.h"
#include "cpu/grouping.h"
#include "cpu/run.h"
#include "cpu/specialise.h"
#include "program/native.h"
#include "replay/mirror/mirror.h"

enum { MOST_RUNS = 4096 };

/* ---- Findings ---- */

struct scribe {
    struct finding_listener listener;
    pthread_mutex_t lock;
    struct text findings;
};

static void put_place(struct text *record, unsigned tag, const struct kernel_place *place)
{
    struct text inner = {0};
    record_put_string(&inner, PLACE_FILE, place->file ? place->file : "");
    record_put_number(&inner, PLACE_LINE, place->line);
    record_put_number(&inner, PLACE_COLUMN, place->column);
    record_put_string(&inner, PLACE_ARGUMENT, place->argument ? place->argument : "");
    if (place->has_work_item)
        record_put(&inner, PLACE_WORK_ITEM,
                   (struct bytes){(const char *)place->work_item, sizeof place->work_item});
    record_put_record(record, tag, &inner);
}

static void write_down(struct finding_listener *listener, const struct finding *finding,
                       bool is_repeat)
{
    (void)is_repeat;
    struct scribe *scribe = (struct scribe *)listener;
    struct text inner = {0};
    record_put_number(&inner, FOUND_KIND, finding->kind);
    record_put_number(&inner, FOUND_SEVERITY, finding->severity);
    record_put_string(&inner, FOUND_TITLE, finding->title);
    record_put_string(&inner, FOUND_DETAIL, finding->detail ? finding->detail : "");
    record_put_string(&inner, FOUND_HINT, finding->hint ? finding->hint : "");
    record_put_number(&inner, FOUND_COUNT, finding->count);
    if (finding->kernel)
        put_place(&inner, FOUND_PLACE, finding->kernel);
    if (finding->kernel && finding->kernel->other)
        put_place(&inner, FOUND_OTHER_PLACE, finding->kernel->other);
    pthread_mutex_lock(&scribe->lock);
    record_put_record(&scribe->findings, MIRROR_FINDING, &inner);
    pthread_mutex_unlock(&scribe->lock);
}

/* ---- Choosing work-groups ---- */

struct sample {
    struct study study;
    uint64_t total_groups, wanted_groups;
    uint64_t stride; /* every so many pairs of runs are taken: neighbours may race */
    bool wants_last; /* and the last one, where mistakes at the edge are */
    uint64_t deadline_ns;
    _Atomic uint64_t admitted_groups;
};

static bool admits(struct study *study, uint64_t first, uint64_t count)
{
    struct sample *sample = (struct sample *)study;
    bool is_edge = !first || (sample->wants_last && first + count == sample->total_groups);
    if (!is_edge &&
        (first >= sample->wanted_groups || first / study->run_groups / 2 % sample->stride ||
         clock_now_ns() > sample->deadline_ns))
        return false;
    sample->admitted_groups += count;
    return true;
}

static void plan_sample(struct sample *sample, const struct launch *launch,
                        const struct mirror_plan *plan)
{
    double excess =
        plan->most_items ? launch_item_count(&launch->request) / (double)plan->most_items : 0;
    uint64_t total = launch->total_groups;
    *sample = (struct sample){
        .study = {.run_groups = (total - 1) / MOST_RUNS + 1, .admits = admits},
        .total_groups = total,
        .wanted_groups =
            plan->most_share >= MIRROR_WHOLE
                ? total
                : (uint64_t)((double)total * (double)plan->most_share / (double)MIRROR_WHOLE),
        /* An odd stride does not keep to one column of a grid whose side is a power of two. */
        .stride = excess > 1 ? ((uint64_t)MIN(excess, (double)MOST_RUNS) + 1) | 1 : 1,
        .wants_last = plan->most_items,
        .deadline_ns = clock_now_ns() + plan->time_ns,
    };
}

/* ---- Running ---- */

static const struct abi_kernel *compile(struct launch_request *request,
                                        const struct mirror_plan *plan, const char **obstacle)
{
    struct variant variant = specialise(request);
    specialise_less(request, &variant);
    variant.jitter_ulps = plan->jitter_ulps;
    variant.flags |= plan->variant_flags | (plan->probed_block ? VARIANT_PROBED : 0U);
    OWNED_BY(native_order_close)
    struct native_order order =
        native_order_open(executable_program(request->executable), request->kernel, &variant);
    OWNED struct text log = {0};
    struct native_file file = {0};
    struct native *native = native_load_cached(&order);
    if (!native && native_compile(&order, false, NULL, &file, &log))
        native = native_load(&order, &file, &log);
    text_free(&file.bytes);
    const char *error = build_log_find_error(text_string(&log));
    if (!native)
        *obstacle = text_format("it cannot be compiled for Belay's device: %.*s",
                                (int)strcspn(error, "\n"), error);
    return native ? native->descriptor : NULL;
}

static void *work(void *launch)
{
    launch_work(launch);
    return NULL;
}

/* This thread keeps the time, unless no other can be started. */
static void work_on_threads(struct launch *launch)
{
    unsigned wanted = launch_parallelism(launch), count = 0;
    OWNED pthread_t *threads = alloc_array(wanted, sizeof *threads);
    while (count < wanted && !pthread_create(&threads[count], NULL, work, launch))
        count++;
    if (!count)
        launch_work(launch);
    struct timespec deadline =
        clock_timespec(clock_read_ns(CLOCK_REALTIME) + settings_get()->kernel_timeout_ns);
    for (unsigned i = 0; i < count; i++)
        if (pthread_timedjoin_np(threads[i], NULL, &deadline)) {
            launch_time_out(launch);
            pthread_join(threads[i], NULL);
        }
}

static struct mirror_facts facts_of(const struct launch *launch, const struct sample *sample)
{
    const struct abi_kernel *code = launch->code;
    const struct abi_site *store = sample->study.store;
    double share =
        (double)sample->admitted_groups / (double)sample->total_groups * (double)MIRROR_WHOLE;
    struct mirror_facts facts = {
        .share = sample->admitted_groups == sample->total_groups
                     ? MIRROR_WHOLE
                     : MIN((uint64_t)share + 1, (uint64_t)MIRROR_WHOLE - 1),
        .store_line = store ? store->line : 0,
        .store_column = store ? store->column : 0,
        .is_cut_short = launch->is_cancelled != 0,
        .has_atomics = code->atomic_use != ATOMIC_USE_NONE,
        .sees_atomic_order = code->atomic_use == ATOMIC_USE_ORDERED,
    };
    memcpy(facts.store_item, sample->study.work_item, sizeof facts.store_item);
    for (size_t i = 0; i < code->object_count; i++)
        facts.sees_addresses |=
            code->objects[i].is_exposed && code->objects[i].space != SPACE_PRIVATE;
    return facts;
}

const char *run_launch(struct bound_launch *bound, const struct mirror_plan *plan,
                       struct text *reply)
{
    static struct scribe scribe = {{write_down}, PTHREAD_MUTEX_INITIALIZER, {0}};
    static struct sample sample;
    struct launch_request *request = &bound->request;
    request->listener = &scribe.listener;
    finding_swap_listener(&scribe.listener);
    if (plan->sub_group_width && !launch_set_sub_group_width(plan->sub_group_width))
        return text_format("Belay's device cannot run sub-groups of %u work-items here",
                           plan->sub_group_width);
    if (request->kernel->sees_groups && !request->local_size[0])
        grouping_choose(request);
    const char *obstacle = NULL;
    const struct abi_kernel *code = compile(request, plan, &obstacle);
    if (!code || !code->run)
        return code ? "it needs more private memory than Belay's device has" : obstacle;
    struct launch *launch = launch_create(request, code);
    plan_sample(&sample, launch, plan);
    if (plan->probed_block)
        sample.study.probed = bound->bases[plan->probed_block - 1] + plan->probed_offset;
    launch->study = &sample.study;
    work_on_threads(launch);
    if (launch->next_group < launch->total_groups && !launch->is_cancelled)
        return "memory ran out";
    struct mirror_facts facts = facts_of(launch, &sample);
    record_put(reply, MIRROR_FACTS, (struct bytes){(const char *)&facts, sizeof facts});
    record_put_string(reply, MIRROR_STORE_FILE, sample.study.store ? sample.study.store->file : "");
    /* The race check may run the launch once more. */
    sample.deadline_ns = clock_now_ns() + plan->time_ns;
    OWNED struct text why = {0};
    launch_finish(launch, &why);
    text_append(reply, text_string(&scribe.findings), scribe.findings.length);
    return NULL;
}
