/* Merged findings as one page, which has no script and loads nothing. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/report/formats.h"
#include "report/render.h"

enum { CONTEXT_LINES = 3, LONGEST_LINE = 400, LARGEST_SOURCE_BYTES = 16 << 20 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>Belay findings</title>\n<style>\n"
    ":root { color-scheme: light dark; --rule: #8884; --shade: #8881; --faint: #777 }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto;\n"
    "       padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1 { margin-bottom: 0 } h2 { font-size: 1.1rem; margin: 0 }\n"
    "h3 { font-size: .9rem; margin: 1rem 0 .2rem }\n"
    "table { border-collapse: collapse; width: 100% }\n"
    "th, td { text-align: left; vertical-align: top; padding: .3rem .6rem .3rem 0;\n"
    "         border-bottom: 1px solid var(--rule) }\n"
    "th, td:not(:nth-child(2)) { white-space: nowrap } tr > :last-child { text-align: right }\n"
    ".error { --tone: #d33 } .warning { --tone: #b70 } .note { --tone: #28c }\n"
    ".severity { color: var(--tone); font-weight: 600 }\n"
    "section { border-left: 4px solid var(--tone); padding-left: 1rem; margin: 2.5rem 0 }\n"
    ".about, h3 span, ol span, pre i { color: var(--faint); font-weight: 400 }\n"
    "p { margin: .4rem 0; white-space: pre-wrap } ol { margin: .3rem 0 }\n"
    "pre { background: var(--shade); padding: .4rem 0; margin: 0; overflow-x: auto;\n"
    "      font-size: 13px; tab-size: 4 }\n"
    "pre span, pre mark { display: block; width: max-content; min-width: 100%; color: inherit }\n"
    "pre mark { background: #fc04 }\n"
    "pre i { display: inline-block; width: 6ch; margin-right: 2ch; text-align: right;\n"
    "        font-style: normal; user-select: none }\n"
    "</style>\n</head>\n<body>\n<h1>Belay findings</h1>\n";

/* All that comes from a findings file or a source file goes through here or put_source_line(). */
static void put_element(struct text *out, const char *before, const char *words, const char *after)
{
    if (!words)
        return;
    text_puts(out, before);
    text_escape(out, ESCAPE_HTML, words, strlen(words));
    text_puts(out, after);
}

static void put_source_line(struct text *out, unsigned number, const char *line, bool is_marked)
{
    const char *tag = is_marked ? "mark" : "span";
    size_t length = strcspn(line, "\r\n");
    text_printf(out, "<%s><i>%u</i>", tag, number);
    text_escape(out, ESCAPE_HTML, line, MIN(length, LONGEST_LINE));
    text_printf(out, "%s</%s>", length > LONGEST_LINE ? "..." : "", tag);
}

static const char *line_after(const char *line, unsigned count)
{
    for (; line && count; count--)
        line = (line = strchr(line, '\n')) && line[1] ? line + 1 : NULL;
    return line;
}

/* False if the file is not here, or its line is no longer `expected`, which may be NULL. */
static bool put_excerpt(struct text *out, const struct report_style *style, const char *path,
                        unsigned number, const char *expected)
{
    struct stat about;
    OWNED struct text source = {0};
    unsigned first = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
    const char *line = NULL;
    if (style->reads_sources && path && number && !stat(path, &about) && S_ISREG(about.st_mode) &&
        file_read(path, LARGEST_SOURCE_BYTES, &source))
        line = line_after(text_string(&source), first - 1);
    const char *wanted = line_after(line, number - first);
    if (!wanted || (expected && strncmp(wanted, expected, strcspn(expected, "\r\n")) != 0))
        return false;
    text_puts(out, "<pre>");
    for (unsigned i = first; line && i <= number + CONTEXT_LINES; i++) {
        put_source_line(out, i, line, i == number);
        line = line_after(line, 1);
    }
    text_puts(out, "</pre>\n");
    return true;
}

static void put_kernel(struct text *out, const struct report_style *style,
                       const struct kernel_place *place)
{
    put_element(out, "<h3>in kernel ", place->name, " <span>");
    put_element(out, "", place->file ? report_relative_path(style, place->file) : "program.cl", "");
    if (place->line)
        text_printf(out, ":%u", place->line);
    text_puts(out, "</span></h3>\n");
    if (!place->line_text || put_excerpt(out, style, place->file, place->line, place->line_text))
        return;
    text_puts(out, "<pre>");
    put_source_line(out, place->line, place->line_text, true);
    text_puts(out, "</pre>\n");
}

static void put_frame(struct text *out, const struct report_style *style, const struct frame *frame)
{
    put_element(out, "", frame->function ? frame->function : "?", " <span>");
    if (frame->file) {
        put_element(out, "", report_relative_path(style, frame->file), "");
        text_printf(out, ":%u</span>", frame->line);
    } else {
        put_element(out, "", frame->module, "+");
        text_printf(out, "0x%" PRIxPTR "</span>", frame->offset);
    }
}

static void put_call(struct text *out, const struct report_style *style,
                     const struct labelled_stack *call)
{
    const struct frame *frames = call->stack.frames;
    size_t count = call->stack.count;
    if (!count)
        return;
    put_element(out, "<h3>", call->label, " at ");
    put_frame(out, style, frames);
    text_puts(out, "</h3>\n");
    bool has_excerpt = put_excerpt(out, style, frames->file, frames->line, NULL);
    if (count == 1)
        return;
    text_printf(out, "<details%s><summary>%zu caller%s</summary><ol>\n", has_excerpt ? "" : " open",
                count - 1, count == 2 ? "" : "s");
    for (size_t i = 1; i < count; i++) {
        text_puts(out, "<li>");
        put_frame(out, style, &frames[i]);
        has_excerpt = has_excerpt || put_excerpt(out, style, frames[i].file, frames[i].line, NULL);
        text_puts(out, "</li>\n");
    }
    text_puts(out, "</ol></details>\n");
}

static void put_finding(struct text *out, const struct report_style *style,
                        const struct merged *finding)
{
    const char *severity = severity_name(finding->severity);
    text_printf(out, "<section class=\"%s\" id=\"f%016" PRIx64 "\">\n", severity,
                finding->identity);
    text_printf(out, "<h2><span class=\"severity\">%s:</span> ", severity);
    put_element(out, "", finding->title, "</h2>\n");
    put_element(out, "<p class=\"about\">", finding->kind, ", seen ");
    report_put_frequency(out, finding);
    text_puts(out, "</p>\n");
    put_element(out, "<p>", finding->detail, "</p>\n");
    put_element(out, "<p><b>Hint:</b> ", finding->hint, "</p>\n");
    if (finding->kernel.name)
        put_kernel(out, style, &finding->kernel);
    ARRAY_FOR_EACH(call, &finding->stacks)
        put_call(out, style, call);
    text_puts(out, "</section>\n");
}

static void put_index(struct text *out, const struct merge *merge)
{
    text_puts(out, "<table>\n<tr><th>Severity</th><th>Finding</th><th>Count</th></tr>\n");
    ARRAY_FOR_EACH(finding, &merge->findings) {
        const char *severity = severity_name(finding->severity);
        text_printf(out, "<tr class=\"%s\"><td class=\"severity\">%s</td>", severity, severity);
        text_printf(out, "<td><a href=\"#f%016" PRIx64 "\">", finding->identity);
        put_element(out, "", finding->title, "</a></td>");
        text_printf(out, "<td>%" PRIu64 "</td></tr>\n", finding->count);
    }
    text_puts(out, "</table>\n");
}

void report_as_html(struct text *out, const struct merge *merge, const struct report_style *style)
{
    text_printf(out, "%s<p class=\"about\">", head);
    report_put_totals(out, merge);
    text_puts(out, "</p>\n");
    if (merge->findings.count)
        put_index(out, merge);
    ARRAY_FOR_EACH(finding, &merge->findings)
        put_finding(out, style, finding);
    text_puts(out, "</body>\n</html>\n");
}
