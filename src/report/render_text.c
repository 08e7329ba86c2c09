/* A finding as text, shaped like a compiler's error. */
#include "report/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/symbols.h"

enum { SHOWN_FRAMES = 12, SHOWN_RELATED_FRAMES = 4, LONGEST_SOURCE_LINE = 200 };

#define SEVERITY(name, colour) {name, {"belay: " name ": ", "belay: " colour name ":\033[0m "}}
static const struct {
    const char *name, *prefixes[2]; /* without colour, and with it */
} severities[] = {
    [SEVERITY_ERROR] = SEVERITY("error", "\033[1;31m"),
    [SEVERITY_WARNING] = SEVERITY("warning", "\033[1;35m"),
    [SEVERITY_NOTE] = SEVERITY("note", "\033[1;36m"),
};

const char *severity_name(enum severity severity)
{
    return severities[severity].name;
}

bool render_wants_colour(int fd)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb")) && isatty(fd);
}

const char *render_prefix(enum severity severity)
{
    return severities[severity].prefixes[render_wants_colour(STDERR_FILENO)];
}

static void put_name(struct text *out, const char *name)
{
    text_escape(out, ESCAPE_LINE, name, strlen(name));
}

static void put_lines(struct text *out, const char *prefix, const char *lines)
{
    while (lines && *lines) {
        size_t length = strcspn(lines, "\n");
        text_printf(out, "  %s", prefix);
        text_escape(out, ESCAPE_LINE, lines, length);
        text_puts(out, "\n");
        lines += length + (lines[length] != '\0');
        prefix = "";
    }
}

static void put_frame(struct text *out, const struct frame *frame)
{
    put_name(out, frame->function ? frame->function : "?");
    text_puts(out, " (");
    if (frame->file) {
        put_name(out, basename(frame->file));
        text_printf(out, frame->line ? ":%u)\n" : ")\n", frame->line);
    } else {
        put_name(out, frame->module ? basename(frame->module) : "");
        text_printf(out, "%s0x%" PRIxPTR ")\n", frame->module ? "+" : "", frame->offset);
    }
}

void render_frames(struct text *out, int indent, const char *label, const struct stack *stack,
                   size_t most_frames)
{
    for (size_t i = 0; i < MIN(stack->count, most_frames); i++) {
        text_printf(out, "%*s", indent, "");
        put_name(out, i ? "" : label);
        text_puts(out, i ? "  from " : " at ");
        put_frame(out, &stack->frames[i]);
    }
}

void render_stack(struct text *out, int indent, const char *label, const struct callsite *site,
                  size_t most_frames)
{
    struct stack stack;
    symbols_describe(site, &stack);
    render_frames(out, indent, label, &stack, most_frames);
}

static void put_source(struct text *out, const struct kernel_place *place)
{
    text_puts(out, "  ");
    put_name(out, place->file ? place->file : "program.cl");
    text_printf(out, ":%u", place->line);
    if (place->column)
        text_printf(out, ":%u", place->column);
    if (place->line_text) {
        size_t length = strcspn(place->line_text, "\r\n");
        text_puts(out, " | ");
        text_escape(out, ESCAPE_LINE, place->line_text, MIN(length, LONGEST_SOURCE_LINE));
        text_puts(out, length > LONGEST_SOURCE_LINE ? "..." : "");
    }
    text_puts(out, "\n");
}

void render_words(struct text *out, const struct finding *finding, const char *kind,
                  bool has_colour)
{
    text_puts(out, severities[finding->severity].prefixes[has_colour]);
    text_puts(out, has_colour ? "\033[1m" : "");
    put_name(out, finding->title);
    text_puts(out, has_colour ? "\033[0m [" : " [");
    put_name(out, kind);
    text_puts(out, "]\n");
    if (finding->kernel && finding->kernel->line)
        put_source(out, finding->kernel);
    put_lines(out, "", finding->detail);
    put_lines(out, "hint: ", finding->hint);
}

void render_text(struct text *out, const struct finding *finding, bool has_colour)
{
    render_words(out, finding, kind_name(finding->kind), has_colour);
    const char *label = finding->kernel ? "enqueued" : "called";
    render_stack(out, 2, finding->site_label ? finding->site_label : label, finding->site,
                 SHOWN_FRAMES);
    for (size_t i = 0; i < FINDING_MAX_RELATED; i++)
        if (finding->related[i].label)
            render_stack(out, 2, finding->related[i].label, finding->related[i].site,
                         SHOWN_RELATED_FRAMES);
}
