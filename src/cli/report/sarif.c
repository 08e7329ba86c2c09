/* Merged findings as SARIF 2.1.0. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/report/formats.h"
#include "report/render.h"

#define ROOT_ID "SRCROOT"

static json_t *uri_of(const char *path, const char *suffix)
{
    OWNED struct text uri = {0};
    text_puts(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++)
        text_printf(&uri, isalnum(*next) || strchr("/-._~", *next) ? "%c" : "%%%02X", *next);
    text_puts(&uri, suffix);
    return json_string(text_string(&uri));
}

/* SARIF reads "[text](target)" as a link, even in a plain message, and "{0}" as a placeholder. */
static json_t *message_of(const char *words, const char *hint)
{
    OWNED struct text plain = {0}, escaped = {0};
    text_printf(&plain, "%s%s%s", words, hint ? "\nhint: " : "", hint ? hint : "");
    for (const char *next = text_string(&plain); *next; next++) {
        text_puts(&escaped, *next == '[' || *next == ']' ? "\\" : "");
        text_append(&escaped, next, 1);
        text_append(&escaped, next, *next == '{' || *next == '}');
    }
    return json_pack("{s:s}", "text", text_string(&escaped));
}

/* Clang counts bytes, and the log declares code points. NULL without the line to count them in. */
static json_t *column_of(const struct kernel_place *place)
{
    static const char replacement[] = "\xef\xbf\xbd";
    if (!place->column || !place->line_text)
        return NULL;
    const char *next = place->line_text;
    size_t passed_bytes = 0;
    json_int_t column = text_has_prefix(next, BYTE_ORDER_MARK) ? 0 : 1;
    for (; *next && passed_bytes + 1 < place->column; column++) {
        size_t length = 1;
        while ((next[length] & 0xc0) == 0x80)
            length++;
        /* In a finding, U+FFFD stands for one byte that was not UTF-8. */
        passed_bytes += text_has_prefix(next, replacement) ? 1 : length;
        next += length;
    }
    return json_integer(MAX(column, 1));
}

/* GitHub asks for a line even where none is known. */
static json_t *physical_location(const struct report_style *style, const struct kernel_place *place)
{
    if (!place->file)
        return NULL;
    const char *path = report_relative_path(style, place->file);
    json_t *region = json_pack(
        "{s:i, s:o*, s:o*}", "startLine", MAX(place->line, 1), "startColumn", column_of(place),
        "snippet", place->line_text ? json_pack("{s:s}", "text", place->line_text) : NULL);
    return json_pack("{s:{s:o, s:s*}, s:o}", "artifactLocation", "uri", uri_of(path, ""),
                     "uriBaseId", *path == '/' ? NULL : ROOT_ID, "region", region);
}

static json_t *location_of(const struct report_style *style, const struct kernel_place *place,
                           const char *label)
{
    return json_pack(
        "{s:o*, s:o*, s:o*}", "physicalLocation", physical_location(style, place),
        "logicalLocations",
        place->name ? json_pack("[{s:s, s:s}]", "name", place->name, "kind", "function") : NULL,
        "message", label ? message_of(label, NULL) : NULL);
}

static json_t *frame_location(const struct report_style *style, const struct frame *frame,
                              const char *label)
{
    struct kernel_place place = {.name = frame->function, .file = frame->file, .line = frame->line};
    return location_of(style, &place, label);
}

/* The innermost call in the user's own tree, or else the innermost with any source. */
static const struct frame *frame_to_show(const struct report_style *style,
                                         const struct stack *stack)
{
    const struct frame *found = NULL;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        if (frame->file && report_relative_path(style, frame->file) != frame->file)
            return frame;
        found = found || !frame->file ? found : frame;
    }
    return found;
}

static json_t *stack_of(const struct report_style *style, const struct labelled_stack *call)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < call->stack.count; i++) {
        const struct frame *frame = &call->stack.frames[i];
        json_array_append_new(frames, json_pack("{s:o, s:s*}", "location",
                                                frame_location(style, frame, NULL), "module",
                                                frame->module));
    }
    return json_pack("{s:o, s:o}", "message", message_of(call->label, NULL), "frames", frames);
}

static void append_unless_present(json_t *array, json_t *item)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), item)) {
            json_decref(item);
            return;
        }
    json_array_append_new(array, item);
}

/* GitHub refuses a whole log in which one result has no place. Without any source, that is the
 * program or library that made the call, or failing that the file that held the finding. */
static struct kernel_place place_without_source(const struct merged *finding)
{
    const struct stack *stack = &finding->stacks.items[0].stack;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
        if (frame->module && *frame->module)
            return (struct kernel_place){.name = frame->function, .file = frame->module};
    return (struct kernel_place){.file = finding->origin};
}

/* A kernel that came from a string has no file for a viewer to open, so its enqueue goes first. */
static void add_places(json_t *result, const struct report_style *style,
                       const struct merged *finding)
{
    json_t *places = json_array(), *stacks = json_array();
    if (finding->kernel.file)
        json_array_append_new(places, location_of(style, &finding->kernel, "in the kernel"));
    ARRAY_FOR_EACH(call, &finding->stacks) {
        const struct frame *frame = frame_to_show(style, &call->stack);
        if (frame)
            append_unless_present(places, frame_location(style, frame, call->label));
        if (call == finding->stacks.items && finding->kernel.name && !finding->kernel.file) {
            struct kernel_place place = finding->kernel;
            place.file = "program.cl";
            json_array_append_new(places, location_of(style, &place, "in the kernel"));
        }
        if (call->stack.count)
            append_unless_present(stacks, stack_of(style, call));
    }
    if (!json_array_size(places)) {
        struct kernel_place place = place_without_source(finding);
        json_array_append_new(places, location_of(style, &place, NULL));
    }
    json_object_set_new(result, "locations", json_pack("[O]", json_array_get(places, 0)));
    json_array_remove(places, 0);
    json_object_set_new(result, "relatedLocations", places);
    json_object_set_new(result, "stacks", stacks);
}

static json_t *result_of(const struct report_style *style, const struct merged *finding)
{
    OWNED struct text words = {0};
    text_puts(&words, finding->message);
    if (finding->kernel.line && finding->kernel.line_text)
        text_printf(&words, "\nline %u: %s", finding->kernel.line,
                    finding->kernel.line_text + strspn(finding->kernel.line_text, " \t"));
    json_t *result = json_pack("{s:s, s:s, s:o, s:I, s:{s:o}, s:{s:I, s:O*}}", "ruleId",
                               finding->kind, "level", severity_name(finding->severity), "message",
                               message_of(text_string(&words), finding->hint), "occurrenceCount",
                               (json_int_t)finding->count, "partialFingerprints", "belay/v1",
                               json_sprintf("%016" PRIx64, finding->identity), "properties",
                               "processes", (json_int_t)json_object_size(finding->processes),
                               "kernel", json_object_get(finding->json, "kernel"));
    add_places(result, style, finding);
    return result;
}

static json_t *rule_of(const char *name)
{
    struct kind_words words = {name, "A finding of a newer Belay",
                               "The Belay that wrote this report does not know this kind."};
    enum kind kind;
    if (kind_from_name(name, &kind))
        words = *kind_words(kind);
    return json_pack("{s:s, s:o, s:o, s:o}", "id", name, "shortDescription",
                     message_of(words.brief, NULL), "fullDescription", message_of(words.full, NULL),
                     "help", message_of(words.full, NULL));
}

void report_as_sarif(struct text *out, const struct merge *merge, const struct report_style *style)
{
    json_t *rules = json_array(), *results = json_array();
    ARRAY_FOR_EACH(finding, &merge->findings) {
        append_unless_present(rules, rule_of(finding->kind));
        json_array_append_new(results, result_of(style, finding));
    }
    json_auto_t *log = json_pack(
        "{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:{s:{s:o}}, s:s, s:o}]}", "$schema",
        "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
        "driver", "name", "Belay", "version", BELAY_VERSION, "rules", rules, "originalUriBaseIds",
        ROOT_ID, "uri", uri_of(style->root, strcmp(style->root, "/") ? "/" : ""), "columnKind",
        "unicodeCodePoints", "results", results);
    OWNED char *written = json_dumps(log, JSON_INDENT(2));
    text_printf(out, "%s\n", written);
}
