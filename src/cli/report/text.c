/* Merged findings as text, in the shape in which a run reports them. */
#include <inttypes.h>
#include <string.h>

#include "cli/report/formats.h"
#include "report/render.h"

void report_put_totals(struct text *out, const struct merge *merge)
{
    const char *separator = "";
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        size_t count = merge->totals[severity];
        if (!count)
            continue;
        text_printf(out, "%s%zu %s%s", separator, count, severity_name(severity),
                    text_plural(count));
        separator = ", ";
    }
    text_printf(out, "%s in %zu file%s", *separator ? "" : "no findings", merge->file_count,
                text_plural(merge->file_count));
}

void report_put_frequency(struct text *out, const struct merged *finding)
{
    size_t processes = json_object_size(finding->processes);
    text_printf(out, "%" PRIu64 " time%s in %zu process%s", finding->count,
                text_plural(finding->count), processes, processes == 1 ? "" : "es");
}

const char *report_relative_path(const struct report_style *style, const char *path)
{
    size_t length = strlen(style->root);
    return !strncmp(path, style->root, length) && path[length] == '/' && path[length + 1] != '/'
               ? path + length + 1
               : path;
}

void report_as_text(struct text *out, const struct merge *merge, const struct report_style *style)
{
    ARRAY_FOR_EACH(finding, &merge->findings) {
        struct finding words = {.severity = finding->severity,
                                .title = finding->title,
                                .detail = finding->detail,
                                .hint = finding->hint,
                                .kernel = &finding->kernel};
        render_words(out, &words, finding->kind, style->has_colour);
        ARRAY_FOR_EACH(call, &finding->stacks)
            render_frames(out, 2, call->label, &call->stack, STACK_MAX_FRAMES);
        text_puts(out, "  seen ");
        report_put_frequency(out, finding);
        text_puts(out, "\n\n");
    }
    text_puts(out, "belay: ");
    report_put_totals(out, merge);
    text_puts(out, "\n");
}
