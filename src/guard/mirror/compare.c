/* --compare. Results that differ are put to further runs on Belay's device, the cheapest first,
 * until one explains them: with worse rounding; under the checks for races and for values that were
 * never set, which also finds the store; with other padding; and with other unspecified values. */
#include <inttypes.h>

#include "guard/draft.h"
#include "guard/mirror/copy.h"
#include "launch/likeness.h"
#include "report/session.h"

/* Those runs are slower than the first, and should come as far as it did. */
enum { JITTERED_TIME_FACTOR = 8, SHADOWED_TIME_FACTOR = 16 };

struct inquiry {
    struct launch_copy *copy;
    struct reflection jittered[JITTERED_RUNS], shadowed, padded;
    /* The first argument that still differs. */
    struct elements elements;
    struct difference difference;
};

static bool still_differs(struct inquiry *inquiry)
{
    const struct launch_copy *copy = inquiry->copy;
    const struct launch_value *value = copy->value;
    for (size_t i = 0; i < value->arg_count; i++) {
        uint64_t block = value->args[i].block;
        if (!value_may_write(value, i))
            continue;
        struct stretches unset = reflection_unset(&inquiry->shadowed, block);
        struct comparison comparison = {
            .input = value->blocks.items[block - 1].bytes,
            .reference = reflection_bytes(&copy->reference, block),
            .other = copy->outputs[block - 1],
            .padded = reflection_bytes(&inquiry->padded, block),
            .unset = &unset,
            .is_partial = copy->is_shared || !reflection_is_whole(&copy->reference),
            .tolerance_ulps = guard.settings->tolerance_ulps,
        };
        for (size_t run = 0; run < JITTERED_RUNS; run++)
            comparison.jittered[run] = reflection_bytes(&inquiry->jittered[run], block);
        inquiry->elements = elements_of(value, i);
        inquiry->difference = likeness_judge(&inquiry->elements, &comparison);
        if (inquiry->difference.count)
            return true;
    }
    return false;
}

static struct mirror_plan plan_like_reference(const struct launch_copy *copy, unsigned time_factor)
{
    return (struct mirror_plan){.time_ns = guard.settings->mirror_time_ns * time_factor,
                                .most_share = copy->reference.facts.share,
                                .ignores_unset = true};
}

static bool has_come_as_far(const struct reflection *run, const struct launch_copy *copy)
{
    return !run->obstacle && !run->facts.is_cut_short &&
           (run->facts.share == MIRROR_WHOLE || !reflection_is_whole(&copy->reference));
}

/* Each of the following gives what the results may depend on, or NULL. */

static const char *try_rounding(struct inquiry *inquiry)
{
    struct mirror_plan plan = plan_like_reference(inquiry->copy, JITTERED_TIME_FACTOR);
    plan.wants_bytes = true;
    plan.jitter_ulps = guard.settings->tolerance_ulps;
    for (uint32_t run = 0; plan.jitter_ulps && run < JITTERED_RUNS && inquiry->difference.count;
         run++) {
        plan.variant_flags = run ? VARIANT_OPPOSITE_JITTER : 0;
        inquiry->jittered[run] = reflect(inquiry->copy, plan, 0);
        if (!has_come_as_far(&inquiry->jittered[run], inquiry->copy))
            return "rounding: with that made worse, the kernel did not end";
        still_differs(inquiry);
    }
    return NULL;
}

static const char *try_freedoms(const struct launch_copy *copy)
{
    const struct mirror_facts *facts = &copy->reference.facts;
    if (facts->sees_atomic_order)
        return "the order of its atomic operations";
    if (facts->sees_addresses)
        return "the addresses of its memory";
    if (copy->value->kernel->sees_groups && !copy->value->local_size[0])
        return "the size of its work-groups, which is left to the device";
    return NULL;
}

static const char *try_shadow_checks(struct inquiry *inquiry)
{
    struct mirror_plan plan = plan_like_reference(inquiry->copy, SHADOWED_TIME_FACTOR);
    plan.probed_block = inquiry->copy->value->args[inquiry->elements.index].block;
    plan.probed_offset = inquiry->difference.offset;
    text_free(&inquiry->shadowed.record);
    inquiry->shadowed =
        reflect(inquiry->copy, plan, KIND_BIT(KIND_DATA_RACE) | KIND_BIT(KIND_UNINITIALIZED_READ));
    if (inquiry->shadowed.kinds & KIND_BIT(KIND_DATA_RACE))
        return guard_is_checking(KIND_DATA_RACE) ? "a data race"
                                                 : "a data race, which --checks=data-race shows";
    if (inquiry->shadowed.kinds & KIND_BIT(KIND_UNINITIALIZED_READ))
        return "a value that was never set, which --checks=uninitialized-read shows";
    return NULL;
}

static const char *try_unspecified_values(const struct inquiry *inquiry)
{
    const struct launch_copy *copy = inquiry->copy;
    struct mirror_plan plan = plan_like_reference(copy, JITTERED_TIME_FACTOR);
    plan.wants_bytes = true;
    plan.variant_flags = VARIANT_VARY_UNSPECIFIED;
    OWNED struct reflection varied = reflect(copy, plan, 0);
    uint64_t block = copy->value->args[inquiry->elements.index].block;
    bool is_changed =
        has_come_as_far(&varied, copy) &&
        element_distance(&inquiry->elements, reflection_bytes(&copy->reference, block),
                         reflection_bytes(&varied, block), inquiry->difference.first);
    return is_changed ? "an integer division by zero, or a real that does not fit an integer"
                      : NULL;
}

/* An argument's type does not show the vectors of three in a struct, or behind a cast. */
static bool differs_beyond_padding(struct inquiry *inquiry)
{
    struct mirror_plan plan = plan_like_reference(inquiry->copy, JITTERED_TIME_FACTOR);
    plan.wants_bytes = true;
    plan.variant_flags = VARIANT_VARY_PADDING;
    inquiry->padded = reflect(inquiry->copy, plan, 0);
    if (!has_come_as_far(&inquiry->padded, inquiry->copy))
        text_free(&inquiry->padded.record);
    return still_differs(inquiry);
}

/* Leaves no difference if there is an innocent cause. */
static const char *find_excuse(struct inquiry *inquiry)
{
    const char *excuse = try_rounding(inquiry);
    if (excuse || !inquiry->difference.count || (excuse = try_freedoms(inquiry->copy)))
        return excuse;
    size_t index = inquiry->elements.index;
    uint64_t offset = inquiry->difference.offset;
    if ((excuse = try_shadow_checks(inquiry)) || !still_differs(inquiry) ||
        !differs_beyond_padding(inquiry))
        return excuse;
    /* If that byte was a copy of padding, another is now the one to show. */
    bool is_same = inquiry->elements.index == index && inquiry->difference.offset == offset;
    excuse = is_same ? NULL : try_shadow_checks(inquiry);
    return excuse ? excuse : try_unspecified_values(inquiry);
}

static void describe_values(const struct inquiry *inquiry, struct text *out)
{
    const struct launch_copy *copy = inquiry->copy;
    const struct elements *elements = &inquiry->elements;
    uint64_t block = copy->value->args[elements->index].block, first = inquiry->difference.first;
    element_put_name(elements, first, out);
    text_puts(out, " is ");
    element_put_value(elements, copy->outputs[block - 1], first, out);
    text_printf(out, " on %s, but ", copy->value->device ? copy->value->device : "the device");
    element_put_value(elements, reflection_bytes(&copy->reference, block), first, out);
    text_puts(out, " on Belay's device");
}

static void describe_store(const struct inquiry *inquiry, struct kernel_place *place,
                           struct text *out)
{
    const struct mirror_facts *facts = &inquiry->shadowed.facts;
    const char *file = record_get(bytes_of_text(&inquiry->shadowed.record), MIRROR_STORE_FILE).data;
    if (!facts->store_line) {
        if (reflection_is_whole(&inquiry->shadowed))
            text_puts(out, ", where the launch does not store it");
        return;
    }
    place->file = *file && strcmp(file, PROGRAM_SOURCE_NAME) != 0 ? file : NULL;
    place->line = (unsigned)facts->store_line;
    place->column = (unsigned)facts->store_column;
    place->has_work_item = true;
    memcpy(place->work_item, facts->store_item, sizeof place->work_item);
    text_printf(out, ", where work-item (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ") stores it last here",
                facts->store_item[0], facts->store_item[1], facts->store_item[2]);
}

static void report(const struct inquiry *inquiry, const struct vendor_launch *launch)
{
    const struct launch_value *value = inquiry->copy->value;
    const char *name = elements_name(&inquiry->elements);
    struct kernel_place place = {value->kernel->name, .line = value->kernel->line,
                                 .argument = name};
    OWNED struct text title = {0}, detail = {0};
    text_printf(&title, "different results from kernel '%s'", value->kernel->name);
    describe_values(inquiry, &detail);
    describe_store(inquiry, &place, &detail);
    uint64_t more = inquiry->difference.count - 1;
    if (more)
        text_printf(&detail, "\n%" PRIu64 " more element%s of '%s' too", more, text_plural(more),
                    name);
    bool is_certain = reflection_is_whole(&inquiry->shadowed) &&
                      !(inquiry->shadowed.kinds & KIND_BIT(KIND_UNCHECKED));
    text_puts(&detail, is_certain
                           ? "\nneither rounding, a race nor the order of atomics explains it"
                           : "\nBelay could not rule out a race or a value that was never set");
    OWNED char *line_text = program_source_line(
        value->program, place.file ? place.file : PROGRAM_SOURCE_NAME, place.line);
    place.line_text = line_text;
    finding_report(&(struct finding){
        .kind = KIND_RESULT_MISMATCH,
        .severity = is_certain ? SEVERITY_ERROR : SEVERITY_WARNING,
        .title = text_string(&title),
        .detail = text_string(&detail),
        .hint = "either the kernel relies on what OpenCL leaves undefined, or one of the compilers "
                "is wrong; --capture and 'belay replay --extract' make a bug report",
        .site = launch->site,
        .kernel = &place,
    });
}

static void note_excuse(const struct inquiry *inquiry, const char *excuse)
{
    session_count_coverage(COVERED_EXCUSED);
    if (history_mark(inquiry->copy->history, MARK_EXCUSED))
        return;
    OWNED struct text values = {0};
    describe_values(inquiry, &values);
    note_write("the results of kernel '%s' may depend on %s: %s",
               inquiry->copy->value->kernel->name, excuse, text_string(&values));
}

void compare_results(struct launch_copy *copy, const struct vendor_launch *launch)
{
    struct inquiry inquiry = {.copy = copy};
    session_count_coverage(COVERED_COMPARED);
    if (history_has(copy->history, MARK_DIFFERED) || !still_differs(&inquiry))
        return;
    const char *excuse = find_excuse(&inquiry);
    if (excuse)
        note_excuse(&inquiry, excuse);
    else if (!inquiry.difference.count)
        session_count_coverage(COVERED_ROUNDED);
    else if (!history_mark(copy->history, MARK_DIFFERED))
        report(&inquiry, launch);
    for (size_t run = 0; run < JITTERED_RUNS; run++)
        text_free(&inquiry.jittered[run].record);
    text_free(&inquiry.shadowed.record);
    text_free(&inquiry.padded.record);
}
