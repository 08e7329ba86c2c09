/* Puts a launch's faults into words. */
#include <inttypes.h>

#include "base/settings.h"
#include "base/ulimit.h"
#include "cpu/executable.h"
#include "cpu/monitor.h"
#include "cpu/run.h"
#include "cpu/shadow/shadow.h"
#include "cpu/stall.h"
#include "cpu/stop.h"
#include "cpu/suspect/suspect.h"
#include "program/fault_words.h"
#include "program/limits.h"
#include "program/misuse.h"

static void word_divergence(struct fault_words *words, const struct fault *fault)
{
    text_puts(&words->title, "divergent barrier");
    if (fault->arrived) {
        text_printf(&words->detail,
                    "only %" PRIu64 " of the %" PRIu64
                    " work-items of a group reach this barrier; ",
                    fault->arrived, fault->group_items);
        fault_name_work_item(&words->detail, fault);
    } else {
        text_puts(&words->detail, "only part of the group of ");
        fault_name_work_item(&words->detail, fault);
        text_puts(&words->detail, " reaches this barrier; another work-item");
    }
    if (fault->other_site && fault->other_site->kind == SITE_CUT)
        text_puts(&words->detail, " has gone past it");
    else if (fault->other_site)
        text_printf(&words->detail, " waits at the barrier on line %" PRIu64,
                    fault->other_site->line);
    else
        text_puts(&words->detail, " has returned");
    text_puts(&words->hint, "every work-item of a group must reach the same barrier, equally "
                            "often: put the condition around the work, not around the barrier");
}

static void word_timeout(struct fault_words *words, const struct launch *launch,
                         const struct fault *fault)
{
    text_puts(&words->title, "timeout");
    text_printf(&words->detail, "the launch was stopped after %g s",
                (double)settings_get()->kernel_timeout_ns / 1e9);
    if (fault->has_work_item) {
        text_puts(&words->detail, ", with ");
        fault_name_work_item(&words->detail, fault);
        text_puts(&words->detail, " in this loop");
    }
    if (stall_is_likely(launch))
        stall_word(words, launch);
    else
        text_printf(&words->hint, "%sif the kernel is only slow, raise --kernel-timeout",
                    fault->has_work_item ? "check that the loop can end for any data; " : "");
}

static void word_runaway(struct fault_words *words, const struct fault *fault)
{
    text_puts(&words->title, "runaway work-item");
    text_puts(&words->detail, "the launch was stopped, because ");
    fault_name_work_item(&words->detail, fault);
    text_printf(&words->detail, " had kept making invalid accesses for %d s",
                MONITOR_RUNAWAY_SECONDS);
    text_puts(&words->hint, "a bad read gives zero, so a loop that looks for another value never "
                            "ends; if this one would, give it time with --kernel-timeout");
}

static void word_overflow(struct fault_words *words, const struct launch *launch)
{
    const struct launch_object *largest = &launch->objects[OBJECT_NONE];
    for (size_t i = 0; i < launch->object_count; i++)
        if (launch->objects[i].lane_bytes &&
            launch->objects[i].memory.size_bytes > largest->memory.size_bytes)
            largest = &launch->objects[i];
    text_puts(&words->title, "too much private memory");
    text_printf(&words->detail, "each work-item needs %" PRIu64 " bytes, and the limit is %d MiB; ",
                launch->code->private_item_bytes, LIMIT_PRIVATE_BYTES >> 20);
    fault_name_object(&words->detail, largest->name);
    text_printf(&words->detail, " takes %" PRIu64 " of them. The kernel was not run",
                largest->memory.size_bytes);
    text_puts(&words->hint, "keep large scratch arrays in a buffer");
}

static void word_shortage(struct fault_words *words, const struct launch *launch)
{
    text_puts(&words->title, "no memory for a work-group");
    text_printf(&words->detail,
                "the system could not give a thread what it needs, with %zu bytes for local and "
                "private variables%s. The kernel was not run",
                (size_t)launch->arena_bytes, ulimit_clause().text);
    text_puts(&words->hint, "use smaller work-groups, or keep large scratch arrays in a buffer");
}

static struct fault_words word(const struct launch *launch, const struct fault_scene *scene,
                               const struct fault *fault)
{
    struct fault_words words = {0};
    if (fault->kind == KIND_BARRIER_DIVERGENCE)
        word_divergence(&words, fault);
    else if (fault->kind == KIND_KERNEL_TIMEOUT && launch->has_runaway)
        word_runaway(&words, fault);
    else if (fault->kind == KIND_KERNEL_TIMEOUT)
        word_timeout(&words, launch, fault);
    else if (fault->kind == KIND_STACK_OVERFLOW && launch->code->run)
        word_shortage(&words, launch);
    else if (fault->kind == KIND_STACK_OVERFLOW)
        word_overflow(&words, launch);
    else if (fault->site->kind == SITE_MISUSE)
        misuse_word(&words, scene, fault);
    else if (fault->kind == KIND_DATA_RACE)
        shadow_word_race(&words, scene, fault);
    else if (fault->kind == KIND_UNINITIALIZED_READ)
        shadow_word_uninitialized(&words, scene, fault);
    else if (fault->kind == KIND_NAN_ORIGIN || fault->kind == KIND_UNDEFINED_ARITHMETIC)
        suspect_word(&words, launch, scene, fault);
    else
        fault_word_access(&words, scene, fault);
    return words;
}

static uint64_t value_of(const void *launch, unsigned index)
{
    const struct launch_memory *memory =
        &((const struct launch *)launch)->objects[OBJECT_FIRST_ARG + index].memory;
    uint64_t value = 0;
    if (memory->base)
        memcpy(&value, memory->base, MIN(memory->size_bytes, sizeof value));
    return value;
}

static struct fault_scene scene_of(const struct launch *launch, const struct fault *fault)
{
    const struct launch_object *object = &launch->objects[fault->object];
    return (struct fault_scene){
        .program = executable_program(launch->request.executable),
        .kernel = launch->request.kernel,
        .global_size = launch->request.global_size,
        .enqueued = launch->request.enqueued,
        .object = {object->name, object->space, object->memory.size_bytes, object->image,
                   object->memory.created},
        .group_items = launch->asked_group_items,
        .value_of = value_of,
        .launch = launch,
        .has_stopped = stop_is_made(launch, fault),
    };
}

void fault_describe(const struct launch *launch, const struct fault *fault, struct text *out)
{
    struct fault_scene scene = scene_of(launch, fault);
    struct fault_words words = word(launch, &scene, fault);
    text_printf(out, "belay: stopped at line %" PRIu64 ": %s in kernel '%s' [%s]\n  %s\n",
                fault->site->line, text_string(&words.title), scene.kernel->name,
                kind_name(fault->kind), text_string(&words.detail));
    text_free(&words.title);
    text_free(&words.detail);
    text_free(&words.hint);
}

static void publish(const struct launch *launch, struct fault_words *words,
                    const struct fault_scene *scene, const struct fault *fault, struct text *why)
{
    struct finding_listener *before = finding_swap_listener(launch->request.listener);
    fault_publish(words, scene, fault, why);
    finding_swap_listener(before);
}

void faults_report_early(struct launch *launch)
{
    ARRAY_FOR_EACH(fault, &launch->early_faults) {
        if (fault->reported_count)
            continue;
        struct fault first = *fault;
        first.count = fault->reported_count = 1;
        struct fault_scene scene = scene_of(launch, &first);
        struct fault_words words = word(launch, &scene, &first);
        text_puts(&words.detail, "\nthe launch is still running");
        publish(launch, &words, &scene, &first, NULL);
    }
}

void faults_report_stall(const struct launch *launch, const struct fault *fault)
{
    struct fault_scene scene = scene_of(launch, fault);
    struct fault_words words = {0};
    text_puts(&words.title, "endless wait");
    fault_name_work_item(&words.detail, fault);
    text_printf(&words.detail, " has been in this loop for %d s, and the launch is still running",
                STALL_SECONDS);
    stall_word(&words, launch);
    publish(launch, &words, &scene, fault, NULL);
}

bool faults_report(struct launch *launch, struct text *why)
{
    bool is_failed = false;
    faults_sort(&launch->faults);
    ARRAY_FOR_EACH(fault, &launch->faults) {
        /* A launch that was cut short must not pass for a complete one, reported or not. */
        bool is_cut_short =
            fault->kind == KIND_KERNEL_TIMEOUT || fault->kind == KIND_STACK_OVERFLOW;
        if (!settings_is_checking(fault->kind) && !is_cut_short)
            continue;
        struct fault_scene scene = scene_of(launch, fault);
        struct fault_words words = word(launch, &scene, fault);
        publish(launch, &words, &scene, fault, is_failed ? NULL : why);
        is_failed |= fault_fails_launch(fault);
    }
    return !is_failed;
}
