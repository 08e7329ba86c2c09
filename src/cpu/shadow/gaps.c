#include "cpu/shadow/gaps.h"

#include "base/ulimit.h"
#include "program/fault_words.h"
#include "report/finding.h"

static const struct {
    const char *title; /* follows the kernel's name */
    const char *cause;
    bool is_shortage;
} gaps[GAP_COUNT] = {
    [GAP_RACE_MEMORY] = {"runs without the data-race check",
                         "the system could not give the shadow memory", true},
    [GAP_STAMPS] = {"is checked for data races only at first",
                    "a work-group has passed more barriers, fences and releases than can be told "
                    "apart in a launch of this size",
                    false},
    [GAP_ATOMIC_OBJECTS] = {"may have data races that its atomics hide",
                            "its work-items synchronise through more atomic objects than Belay "
                            "follows, so some accesses were assumed to be ordered",
                            false},
    [GAP_TAG_MEMORY] = {"is not checked for uninitialised values in some buffers",
                        "the system could not give the shadow memory", true},
    [GAP_INDIRECT_SVM] = {"is not checked for uninitialised values in some SVM",
                          "an allocation that is named to clSetKernelExecInfo counts as "
                          "initialised from then on",
                          false},
};

static void report(const struct launch *launch, const char *predicate, const struct text *detail)
{
    OWNED struct text title = {0};
    text_printf(&title, "kernel '%s' %s", launch->request.kernel->name, predicate);
    finding_report(&(struct finding){
        .kind = KIND_UNCHECKED,
        .severity = SEVERITY_WARNING,
        .title = text_string(&title),
        .detail = text_string(detail),
        .site = launch->request.enqueued,
        .kernel = &(struct kernel_place){.name = launch->request.kernel->name},
    });
}

static void report_unfollowed(const struct launch *launch)
{
    const struct abi_kernel *code = launch->code;
    OWNED struct text detail = {0};
    for (size_t i = 0; i < code->object_count; i++)
        if (code->objects[i].is_unfollowed) {
            text_puts(&detail, detail.length ? ", "
                                             : "these are too large, or their address is "
                                               "stored or made an integer: ");
            fault_name_object(&detail, code->objects[i].name);
        }
    if (detail.length)
        report(launch, "is not checked for uninitialised values in some private variables",
               &detail);
}

void shadow_report_gaps(const struct launch *launch)
{
    for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
        if (!shadow_has_gap(launch, gap))
            continue;
        OWNED struct text detail = {0};
        text_printf(&detail, "%s%s", gaps[gap].cause,
                    gaps[gap].is_shortage ? ulimit_clause().text : "");
        report(launch, gaps[gap].title, &detail);
    }
    report_unfollowed(launch);
}

void shadow_report_unfollowed(size_t size_bytes)
{
    OWNED struct text detail = {0};
    text_printf(&detail, "the system could not give %zu bytes of shadow memory%s", size_bytes,
                ulimit_clause().text);
    finding_report(&(struct finding){
        .kind = KIND_UNCHECKED,
        .severity = SEVERITY_WARNING,
        .title = "an allocation is not checked for uninitialised values",
        .detail = text_string(&detail),
        .site = callsite_current(),
    });
}
