#include "guard/kernels/gaps.h"

#include "report/finding.h"

void gaps_report(const char *name, const struct callsite *enqueued, const char *predicate,
                 const char *cause)
{
    struct text title = {0};
    if (name)
        text_printf(&title, "kernel '%s' %s", name, predicate);
    else
        text_printf(&title, "a kernel %s", predicate);
    finding_report(&(struct finding){
        .kind = KIND_UNCHECKED,
        .severity = SEVERITY_WARNING,
        .title = text_string(&title),
        .detail = cause,
        .site = enqueued,
        .site_label = "enqueued",
        .kernel = name ? &(struct kernel_place){.name = name} : NULL,
    });
    text_free(&title);
}
