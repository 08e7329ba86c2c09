#include "cli/report/merge.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "report/render.h"

enum { NEWEST_VERSION = 1, MOST_PROBLEMS = 10, MOST_STACKS = 16 };

static const char *string_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static unsigned number_in(const json_t *object, const char *key)
{
    json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 && number <= INT_MAX ? (unsigned)number : 0;
}

static void add_stack(struct merged *finding, const char *label, const json_t *frames)
{
    struct labelled_stack call = {.label = label ? label : "also"};
    call.stack.count = MIN(json_array_size(frames), STACK_MAX_FRAMES);
    for (size_t i = 0; i < call.stack.count; i++) {
        const json_t *frame = json_array_get(frames, i);
        call.stack.frames[i] = (struct frame){
            .function = string_in(frame, "function"),
            .file = string_in(frame, "file"),
            .module = string_in(frame, "module"),
            .line = number_in(frame, "line"),
            .offset = (uintptr_t)json_integer_value(json_object_get(frame, "offset"))};
    }
    ARRAY_PUSH(&finding->stacks, call);
}

static struct kernel_place kernel_of(const json_t *kernel)
{
    const json_t *work_item = json_object_get(kernel, "work_item");
    struct kernel_place place = {.name = string_in(kernel, "name"),
                                 .file = string_in(kernel, "file"),
                                 .line = number_in(kernel, "line"),
                                 .column = number_in(kernel, "column"),
                                 .line_text = string_in(kernel, "source"),
                                 .argument = string_in(kernel, "argument"),
                                 .has_work_item = json_array_size(work_item) != 0};
    for (size_t dim = 0; dim < COUNT(place.work_item); dim++)
        place.work_item[dim] = (uint64_t)json_integer_value(json_array_get(work_item, dim));
    return place;
}

/* The message is the title, a colon and the detail. Only the message is promised to be there. */
static void split_message(struct merged *finding)
{
    const char *title = string_in(finding->json, "title");
    size_t length = title ? strlen(title) : 0;
    bool is_split = length && !strncmp(finding->message, title, length) &&
                    !strncmp(finding->message + length, ": ", 2);
    finding->title = is_split ? title : finding->message;
    finding->detail = is_split ? finding->message + length + 2 : NULL;
}

/* NULL, or why `json` is not a finding. */
static const char *unpack(json_t *json, struct merged *finding)
{
    *finding = (struct merged){.json = json,
                               .kind = string_in(json, "kind"),
                               .message = string_in(json, "message"),
                               .hint = string_in(json, "hint"),
                               .kernel = kernel_of(json_object_get(json, "kernel"))};
    const char *severity = string_in(json, "severity");
    if (number_in(json, "version") > NEWEST_VERSION)
        return "its \"version\" needs a newer Belay";
    if (!number_in(json, "version"))
        return "its \"version\" is missing, or is not a whole number";
    if (!finding->kind || !finding->message)
        return finding->kind ? "it has no \"message\"" : "it has no \"kind\"";
    while (!severity || strcmp(severity, severity_name(finding->severity)) != 0)
        if (finding->severity++ == SEVERITY_NOTE)
            return "its \"severity\" is not error, warning or note";
    const json_t *count = json_object_get(json, "count"), *stack = json_object_get(json, "stack");
    if (count && json_integer_value(count) < 1)
        return "its \"count\" is not a positive whole number";
    if (stack && !json_is_array(stack))
        return "its \"stack\" is not a list";
    finding->count = count ? (uint64_t)json_integer_value(count) : 1;
    split_message(finding);
    add_stack(finding, finding->kernel.name ? "enqueued" : "called", stack);
    const json_t *related = json_object_get(json, "related");
    for (size_t i = 0; i < MIN(json_array_size(related), MOST_STACKS); i++)
        add_stack(finding, string_in(json_array_get(related, i), "label"),
                  json_object_get(json_array_get(related, i), "stack"));
    return NULL;
}

static const char *name_of(const char *path)
{
    return path ? basename(path) : NULL;
}

/* Leaves out what differs between processes and machines: folders, addresses and work-items.
 * Names alone would not do: many programs have a main.c, and generated kernels share their names.
 */
static char *key_of(const struct merged *finding)
{
    json_auto_t *key = json_pack("[siss?s?is?]", finding->kind, finding->severity, finding->title,
                                 finding->kernel.name, name_of(finding->kernel.file),
                                 finding->kernel.line, finding->kernel.line_text);
    const struct stack *stack = &finding->stacks.items[0].stack;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        json_int_t place = frame->file     ? frame->line
                           : frame->module ? (json_int_t)frame->offset
                                           : 0;
        json_array_append_new(key, json_pack("[s?s?s?I]", frame->function, name_of(frame->file),
                                             name_of(frame->module), place));
    }
    return json_dumps(key, JSON_COMPACT);
}

static void fold(struct merge *merge, struct merged *finding)
{
    OWNED char *key = key_of(finding);
    char process[64];
    const json_t *position = json_object_get(merge->positions, key);
    struct merged *kept;
    if (position) {
        kept = &merge->findings.items[json_integer_value(position)];
        kept->count = MIN(kept->count + finding->count, INT64_MAX);
        ARRAY_FREE(&finding->stacks);
    } else {
        json_object_set_new(merge->positions, key, json_integer((json_int_t)merge->findings.count));
        finding->identity = XXH3_64bits(key, strlen(key));
        finding->origin = merge->file_name;
        finding->processes = json_object();
        json_incref(finding->json);
        ARRAY_PUSH(&merge->findings, *finding);
        merge->totals[finding->severity]++;
        kept = &merge->findings.items[merge->findings.count - 1];
    }
    /* Processes on two machines may have one id. */
    snprintf(process, sizeof process, "%zu %u", merge->file_count, number_in(finding->json, "pid"));
    json_object_set_new(kept->processes, process, json_null());
}

/* Returns how many bytes the finding at `start` takes, or 0 with the reason in `error`. */
static size_t read_finding(struct merge *merge, const char *start, size_t size_bytes,
                           json_error_t *error)
{
    const char *why = "it does not start with '{'";
    struct merged finding;
    json_auto_t *json = NULL;
    if (*start == '{') {
        json = json_loadb(start, MIN(size_bytes, MERGE_LARGEST_FINDING_BYTES),
                          JSON_DISABLE_EOF_CHECK, error);
        if (!json && error->position < MERGE_LARGEST_FINDING_BYTES)
            return 0;
        why = json ? unpack(json, &finding) : "it is larger than 4 MiB";
    }
    if (why)
        snprintf(error->text, sizeof error->text, "%s", why);
    else
        fold(merge, &finding);
    return why ? 0 : (size_t)error->position;
}

/* Files that were joined with `cat` may have a byte-order mark before any line. */
static const char *skip_blanks(const char *next, const char *end)
{
    while (next < end)
        if (isspace((unsigned char)*next))
            next++;
        else if (end - next >= 3 && !memcmp(next, BYTE_ORDER_MARK, 3))
            next += 3;
        else
            break;
    return next;
}

bool merge_read(struct merge *merge, const char *name, const char *bytes, size_t size_bytes,
                struct text *problems)
{
    if (!merge->positions)
        merge->positions = json_object();
    merge->file_count++;
    merge->file_name = name;
    if (memchr(bytes, 0, MIN(size_bytes, 4))) {
        text_printf(problems, "%s is not UTF-8 text; if it is UTF-16, convert it\n", name);
        return false;
    }
    const char *end = bytes + size_bytes, *counted = bytes;
    size_t line = 1, problem_count = 0;
    for (const char *next = bytes; (next = skip_blanks(next, end)) < end;) {
        json_error_t error;
        size_t length = read_finding(merge, next, (size_t)(end - next), &error);
        if (length) {
            next += length;
            continue;
        }
        for (; counted < next; counted++)
            line += *counted == '\n';
        if (problem_count++ < MOST_PROBLEMS)
            text_printf(problems, "%s:%zu is not a finding: %.*s\n", name, line,
                        (int)strcspn(error.text, "\n"), error.text);
        const char *line_end = memchr(next, '\n', (size_t)(end - next));
        next = line_end ? line_end : end;
    }
    if (problem_count > MOST_PROBLEMS)
        text_printf(problems, "%s has %zu more such lines\n", name, problem_count - MOST_PROBLEMS);
    return !problem_count;
}

void merge_sort(struct merge *merge)
{
    __typeof__(merge->findings) sorted = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        ARRAY_FOR_EACH(finding, &merge->findings)
            if (finding->severity == severity)
                ARRAY_PUSH(&sorted, *finding);
    ARRAY_FREE(&merge->findings);
    merge->findings = sorted;
}

void merge_free(struct merge *merge)
{
    ARRAY_FOR_EACH(finding, &merge->findings) {
        json_decref(finding->json);
        json_decref(finding->processes);
        ARRAY_FREE(&finding->stacks);
    }
    ARRAY_FREE(&merge->findings);
    json_decref(merge->positions);
}
