/* The mirror's findings become this process's, with the application's call sites. */
#include "guard/mirror/copy.h"

static const char *string_or_null(struct bytes record, unsigned tag)
{
    struct bytes field = record_get(record, tag);
    return field.size ? field.data : NULL;
}

static struct kernel_place read_place(const struct launch_value *value, struct bytes record)
{
    struct bytes work_item = record_get(record, PLACE_WORK_ITEM);
    struct kernel_place place = {.name = value->kernel->name,
                                 .file = string_or_null(record, PLACE_FILE),
                                 .line = (unsigned)record_get_number(record, PLACE_LINE),
                                 .column = (unsigned)record_get_number(record, PLACE_COLUMN),
                                 .argument = string_or_null(record, PLACE_ARGUMENT),
                                 .has_work_item = work_item.size == sizeof place.work_item};
    if (place.has_work_item)
        memcpy(place.work_item, work_item.data, sizeof place.work_item);
    return place;
}

bool findings_are_doubtful(const struct launch_copy *copy)
{
    const struct launch_value *value = copy->value;
    bool has_own_groups = value->kernel->sees_groups && !value->local_size[0];
    for (struct bytes rest = bytes_of_text(&copy->reference.record), found;
         record_next(&rest, MIRROR_FINDING, &found);)
        if (record_get_number(found, FOUND_KIND) == KIND_OUT_OF_BOUNDS &&
            (has_own_groups || !string_or_null(record_get(found, FOUND_PLACE), PLACE_ARGUMENT)))
            return true;
    return false;
}

static const struct callsite *find_creation(const struct launch_copy *copy, const char *name)
{
    const struct kernel_info *kernel = copy->value->kernel;
    for (unsigned i = 0; name && i < kernel->arg_count; i++)
        if (copy->mems[i] && !strcmp(kernel->args[i].name, name))
            return copy->mems[i]->object.created;
    return NULL;
}

static void publish(const struct launch_copy *copy, const struct vendor_launch *launch,
                    struct bytes found)
{
    const struct launch_value *value = copy->value;
    struct kernel_place place = read_place(value, record_get(found, FOUND_PLACE)),
                        other = read_place(value, record_get(found, FOUND_OTHER_PLACE));
    OWNED char *line_text = program_source_line(
        value->program, place.file ? place.file : PROGRAM_SOURCE_NAME, place.line);
    place.line_text = line_text;
    place.other = record_count(found, FOUND_OTHER_PLACE) ? &other : NULL;
    const struct callsite *created = find_creation(copy, place.argument);
    OWNED char *label = created ? text_format("'%s' created", place.argument) : NULL;
    finding_report(&(struct finding){
        .kind = (enum kind)record_get_number(found, FOUND_KIND),
        .severity = (enum severity)record_get_number(found, FOUND_SEVERITY),
        .title = record_get(found, FOUND_TITLE).data,
        .detail = string_or_null(found, FOUND_DETAIL),
        .hint = string_or_null(found, FOUND_HINT),
        .site = launch->site,
        .kernel = &place,
        .related = {{label, label ? created : NULL}},
        .count = record_get_number(found, FOUND_COUNT),
    });
}

/* It notes which kinds are written, and passes them on. */
struct tally {
    struct finding_listener listener;
    struct finding_listener *next;
    kind_set kinds;
};

static void count(struct finding_listener *listener, const struct finding *finding, bool is_repeat)
{
    struct tally *tally = (struct tally *)listener;
    tally->kinds |= KIND_BIT(finding->kind);
    if (tally->next)
        tally->next->hear(tally->next, finding, is_repeat);
}

kind_set findings_publish(struct launch_copy *copy, const struct vendor_launch *launch,
                          kind_set kinds)
{
    struct tally tally = {.listener = {count}};
    tally.next = finding_swap_listener(&tally.listener);
    for (struct bytes rest = bytes_of_text(&copy->reference.record), found;
         record_next(&rest, MIRROR_FINDING, &found);)
        if (kinds & KIND_BIT(record_get_number(found, FOUND_KIND) % KIND_COUNT))
            publish(copy, launch, found);
    finding_swap_listener(tally.next);
    return tally.kinds;
}

void findings_report_gap(struct history *history, const struct vendor_launch *launch,
                         const char *predicate, const char *cause)
{
    launch_report_gap(launch->kernel->name,
                      history ? history_first_gap(history, launch->site) : launch->site, predicate,
                      cause);
}
