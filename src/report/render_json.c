/* A finding as one line of JSON. Fields may be added, never renamed. */
#include "report/render.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/symbols.h"

enum { FORMAT_VERSION = 1, LONGEST_CHARACTER = 4 };

/* The length of the UTF-8 character at the start of `string`, as Jansson judges it, or 0. */
static size_t character_length(const char *string)
{
    for (size_t length = 1; length <= LONGEST_CHARACTER && string[length - 1]; length++) {
        json_auto_t *character = json_stringn(string, length);
        if (character)
            return length;
    }
    return 0;
}

json_t *render_json_string(const char *bytes)
{
    json_t *string = json_string(bytes);
    if (string || !bytes)
        return string;
    OWNED struct text mended = {0};
    while (*bytes) {
        size_t length = character_length(bytes);
        if (length)
            text_append(&mended, bytes, length);
        else
            text_puts(&mended, "\xef\xbf\xbd");
        bytes += length ? length : 1;
    }
    return json_string(text_string(&mended));
}

static json_t *unless_zero(unsigned number)
{
    return number ? json_integer(number) : NULL;
}

static json_t *stack_of(const struct callsite *site)
{
    struct stack stack;
    symbols_describe(site, &stack);
    json_t *frames = json_array();
    for (const struct frame *frame = stack.frames; frame < stack.frames + stack.count; frame++)
        json_array_append_new(frames, json_pack("{s:o?, s:o?, s:o?, s:o*, s:I}", "function",
                                                render_json_string(frame->function), "file",
                                                render_json_string(frame->file), "line",
                                                unless_zero(frame->line), "module",
                                                render_json_string(frame->module), "offset",
                                                (json_int_t)frame->offset));
    return frames;
}

static json_t *kernel_of(const struct kernel_place *place)
{
    if (!place)
        return NULL;
    const uint64_t *id = place->work_item;
    json_t *work_item = place->has_work_item ? json_pack("[III]", (json_int_t)id[0],
                                                         (json_int_t)id[1], (json_int_t)id[2])
                                             : NULL;
    return json_pack("{s:o?, s:o?, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "name",
                     render_json_string(place->name), "line", unless_zero(place->line), "work_item",
                     work_item, "column", unless_zero(place->column), "file",
                     render_json_string(place->file), "source",
                     render_json_string(place->line_text), "argument",
                     render_json_string(place->argument), "other", kernel_of(place->other));
}

static json_t *related_of(const struct finding *finding)
{
    json_t *calls = json_array();
    for (size_t i = 0; i < FINDING_MAX_RELATED; i++)
        if (finding->related[i].label && finding->related[i].site)
            json_array_append_new(calls, json_pack("{s:o, s:o}", "label",
                                                   render_json_string(finding->related[i].label),
                                                   "stack", stack_of(finding->related[i].site)));
    return calls;
}

void render_json(struct text *out, const struct finding *finding)
{
    OWNED char *message =
        finding->detail ? text_format("%s: %s", finding->title, finding->detail) : NULL;
    json_auto_t *object =
        json_pack("{s:i, s:s, s:s, s:o, s:o, s:o*, s:o, s:o*, s:o, s:i}", "version", FORMAT_VERSION,
                  "kind", kind_name(finding->kind), "severity", severity_name(finding->severity),
                  "message", render_json_string(message ? message : finding->title), "stack",
                  stack_of(finding->site), "kernel", kernel_of(finding->kernel), "title",
                  render_json_string(finding->title), "hint", render_json_string(finding->hint),
                  "related", related_of(finding), "pid", finding->pid ? finding->pid : getpid());
    OWNED char *members = json_dumps(object, JSON_EMBED);
    if (members)
        text_printf(out, "{%s, \"count\": %-*" PRIu64 "}\n", members, RENDER_COUNT_WIDTH,
                    MAX(finding->count, 1));
    else
        out->is_broken = true;
}
