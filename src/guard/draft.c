#include "guard/draft.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/settings.h"

struct draft {
    struct draft *next;
    struct finding finding;
    struct text title, detail, hint;
    struct kernel_place kernel;
    size_t related_count;
    char labels[FINDING_MAX_RELATED][160];
};

static _Thread_local struct draft *drafts;

struct draft *draft_open(enum kind kind, enum severity severity, const struct callsite *site,
                         const char *title, ...)
{
    /* The summary tells of what was not checked even if that kind is off. */
    bool is_wanted = kind == KIND_UNCHECKED || settings_is_checking(kind);
    struct draft *draft = is_wanted ? alloc_zeroed(sizeof *draft) : NULL;
    if (!draft)
        return NULL;
    draft->finding = (struct finding){.kind = kind, .severity = severity, .site = site};
    TEXT_PRINT_ARGUMENTS(&draft->title, title);
    struct draft **end = &drafts;
    while (*end)
        end = &(*end)->next;
    return *end = draft;
}

void draft_add(struct draft *draft, const char *detail, ...)
{
    if (draft)
        TEXT_PRINT_ARGUMENTS(&draft->detail, detail);
}

void draft_hint(struct draft *draft, const char *hint, ...)
{
    if (draft && !draft->hint.length)
        TEXT_PRINT_ARGUMENTS(&draft->hint, hint);
}

void draft_relate(struct draft *draft, const struct callsite *site, const char *label, ...)
{
    if (!draft || !site || draft->related_count == FINDING_MAX_RELATED)
        return;
    char *stored = draft->labels[draft->related_count];
    va_list args;
    va_start(args, label);
    vsnprintf(stored, sizeof *draft->labels, label, args);
    va_end(args);
    draft->finding.related[draft->related_count++] = (struct related_call){stored, site};
}

void draft_label(struct draft *draft, const char *label)
{
    if (draft)
        draft->finding.site_label = label;
}

void draft_name_kernel(struct draft *draft, const char *name, unsigned line)
{
    if (!draft || !name)
        return;
    draft->kernel = (struct kernel_place){.name = name, .line = line};
    draft->finding.kernel = &draft->kernel;
}

void draft_count(struct draft *draft, uint64_t count)
{
    if (draft)
        draft->finding.count = count;
}

void drafts_publish(void)
{
    for (struct draft *draft; (draft = drafts);) {
        drafts = draft->next;
        draft->finding.title = text_string(&draft->title);
        draft->finding.detail = draft->detail.bytes;
        draft->finding.hint = draft->hint.bytes;
        finding_report(&draft->finding);
        text_free(&draft->title);
        text_free(&draft->detail);
        text_free(&draft->hint);
        free(draft);
    }
}
