/* Puts a launch's faults into words. */
#include <inttypes.h>
#include <string.h>

#include "base/settings.h"
#include "cpu/executable.h"
#include "cpu/run.h"
#include "program/limits.h"
#include "report/finding.h"

struct wording {
    struct text title, detail, hint;
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void name_work_item(struct text *text, const struct fault *fault)
{
    text_printf(text, "work-item (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", fault->work_item[0],
                fault->work_item[1], fault->work_item[2]);
}

/* Names with a space in them are descriptions, such as "a string literal". */
static void name_object(struct text *text, const struct launch_object *object)
{
    if (*object->name)
        text_printf(text, strchr(object->name, ' ') ? "%s" : "'%s'", object->name);
    else
        text_puts(text, "an unnamed variable");
}

static void hint_at_overrun(struct text *hint, const struct launch *launch,
                            const struct fault *fault, uint64_t bytes)
{
    const struct launch_object *object = &launch->objects[fault->object];
    const uint64_t *size = launch->request.global_size;
    uint64_t elements = object->memory.size_bytes / bytes;
    bool is_argument = fault->object <= launch->request.kernel->arg_count;
    if (object->space == SPACE_LOCAL && is_argument)
        text_printf(hint,
                    "clSetKernelArg takes the size of local memory in bytes, and these are enough "
                    "for %" PRIu64 " element%s",
                    elements, plural(elements));
    else if (is_argument && size[1] * size[2] == 1 && size[0] > elements &&
             (uint64_t)fault->offset == fault->work_item[0] * bytes)
        text_printf(
            hint, "the global size, %" PRIu64 ", is larger than the buffer's %" PRIu64 " element%s",
            size[0], elements, plural(elements));
    else if (fault->offset % (int64_t)bytes == 0 && object->memory.size_bytes % bytes == 0 &&
             elements)
        text_printf(hint,
                    "counting in elements of that size, the index is %" PRId64
                    " and the valid ones are 0 to %" PRIu64,
                    fault->offset / (int64_t)bytes, elements - 1);
}

static void describe_pixel(struct text *detail, const struct launch_object *image,
                           const struct fault *fault)
{
    text_printf(detail, "pixel (%" PRId64 ",%" PRId64 ",%" PRId64 ") of ", fault->pixel[0],
                fault->pixel[1], fault->pixel[2]);
    name_object(detail, image);
    text_printf(detail, ", which is %" PRIu64 " x %" PRIu64 " x %" PRIu64,
                image->image[IMAGE_WIDTH], image->image[IMAGE_HEIGHT], image->image[IMAGE_DEPTH]);
}

static void describe_bytes(struct wording *words, const struct launch *launch,
                           const struct fault *fault)
{
    const struct launch_object *object = &launch->objects[fault->object];
    uint64_t bytes = MAX(fault->site->component_bytes * fault->site->component_count, 1);
    text_printf(&words->detail, "%" PRIu64 " byte%s at ", bytes, plural(bytes));
    if (fault->object == OBJECT_NONE) {
        text_printf(&words->detail, "address %#" PRIx64 ", %s", (uint64_t)fault->offset,
                    fault->kind == KIND_NULL_ACCESS
                        ? "through a null pointer"
                        : "which is in nothing that the kernel was given");
        return;
    }
    text_printf(&words->detail, "offset %" PRId64 " of ", fault->offset);
    name_object(&words->detail, object);
    if (fault->kind == KIND_NULL_ACCESS) {
        text_puts(&words->detail, ", which is null");
        text_puts(&words->hint,
                  "pass a buffer for this argument, or test the pointer before using it");
    } else if (fault->kind == KIND_MISALIGNED_ACCESS) {
        text_printf(&words->detail, ", which is not a multiple of %" PRIu64,
                    fault->site->alignment);
        text_puts(&words->hint, "other devices may round the address or fail; vload and vstore "
                                "need only the alignment of an element");
    } else if (fault->kind == KIND_READ_ONLY_WRITE) {
        text_puts(&words->detail, fault->is_fatal ? ", which is constant"
                                                  : ", which was created with CL_MEM_READ_ONLY");
    } else {
        text_printf(&words->detail, ", which holds %" PRIu64 " byte%s", object->memory.size_bytes,
                    plural(object->memory.size_bytes));
        hint_at_overrun(&words->hint, launch, fault, bytes);
    }
}

static void word_access(struct wording *words, const struct launch *launch,
                        const struct fault *fault)
{
    static const char *const adjectives[] = {[KIND_OUT_OF_BOUNDS] = "out-of-bounds",
                                             [KIND_NULL_ACCESS] = "null-pointer",
                                             [KIND_MISALIGNED_ACCESS] = "misaligned"};
    bool is_write = fault->site->kind == SITE_STORE || fault->site->kind == SITE_ATOMIC;
    if (fault->kind == KIND_READ_ONLY_WRITE)
        text_puts(&words->title, "write to read-only memory");
    else
        text_printf(&words->title, "%s %s", adjectives[fault->kind],
                    fault->site->kind == SITE_ATOMIC ? "atomic operation"
                    : is_write                       ? "write"
                                                     : "read");
    name_work_item(&words->detail, fault);
    text_puts(&words->detail, is_write ? " writes " : " reads ");
    if (fault->is_pixel)
        describe_pixel(&words->detail, &launch->objects[fault->object], fault);
    else
        describe_bytes(words, launch, fault);
    if (fault->count > 1)
        text_printf(&words->detail, "; %" PRIu64 " more %s too", fault->count - 1,
                    fault->count == 2 ? "does" : "do");
}

static void word_divergence(struct wording *words, const struct fault *fault)
{
    text_puts(&words->title, "divergent barrier");
    if (fault->arrived) {
        text_printf(&words->detail,
                    "only %" PRIu64 " of the %" PRIu64
                    " work-items of a group reach this barrier; ",
                    fault->arrived, fault->group_items);
        name_work_item(&words->detail, fault);
    } else {
        text_puts(&words->detail, "only part of the group of ");
        name_work_item(&words->detail, fault);
        text_puts(&words->detail, " reaches this barrier; another work-item");
    }
    if (fault->other_site)
        text_printf(&words->detail, " waits at the barrier on line %" PRIu64,
                    fault->other_site->line);
    else
        text_puts(&words->detail, " has returned");
    text_puts(&words->hint, "every work-item of a group must reach the same barrier, equally "
                            "often: put the condition around the work, not around the barrier");
}

static void word_timeout(struct wording *words, const struct fault *fault)
{
    text_puts(&words->title, "timeout");
    text_printf(&words->detail, "the launch was stopped after %g s",
                (double)settings_get()->kernel_timeout_ns / 1e9);
    if (fault->has_work_item) {
        text_puts(&words->detail, ", with ");
        name_work_item(&words->detail, fault);
        text_puts(&words->detail, " in this loop");
    }
    text_puts(&words->hint, "if the kernel is only slow, raise --kernel-timeout");
}

static void word_overflow(struct wording *words, const struct launch *launch)
{
    const struct launch_object *largest = &launch->objects[OBJECT_NONE];
    for (size_t i = 0; i < launch->object_count; i++)
        if (launch->objects[i].lane_bytes &&
            launch->objects[i].memory.size_bytes > largest->memory.size_bytes)
            largest = &launch->objects[i];
    text_puts(&words->title, "too much private memory");
    text_printf(&words->detail, "each work-item needs %" PRIu64 " bytes, and the limit is %d MiB; ",
                launch->code->private_item_bytes, LIMIT_PRIVATE_BYTES >> 20);
    name_object(&words->detail, largest);
    text_printf(&words->detail, " takes %" PRIu64 " of them. The kernel was not run",
                largest->memory.size_bytes);
    text_puts(&words->hint, "keep large scratch arrays in a buffer");
}

static struct wording word(const struct launch *launch, const struct fault *fault)
{
    struct wording words = {0};
    if (fault->kind == KIND_BARRIER_DIVERGENCE)
        word_divergence(&words, fault);
    else if (fault->kind == KIND_KERNEL_TIMEOUT)
        word_timeout(&words, fault);
    else if (fault->kind == KIND_STACK_OVERFLOW)
        word_overflow(&words, launch);
    else
        word_access(&words, launch, fault);
    text_printf(&words.title, " in kernel '%s'", launch->request.kernel->name);
    return words;
}

static void report(const struct launch *launch, const struct fault *fault,
                   const struct wording *words)
{
    const struct abi_site *site = fault->site;
    const struct launch_object *object = &launch->objects[fault->object];
    const char *file = *site->file ? site->file : PROGRAM_SOURCE_NAME;
    char *line_text = program_source_line(executable_program(launch->request.executable), file,
                                          (unsigned)site->line);
    struct kernel_place place = {
        .name = launch->request.kernel->name,
        .file = strcmp(file, PROGRAM_SOURCE_NAME) ? file : NULL,
        .line = (unsigned)site->line,
        .column = (unsigned)site->column,
        .line_text = line_text,
        .argument = *object->name ? object->name : NULL,
        .has_work_item = fault->has_work_item,
    };
    memcpy(place.work_item, fault->work_item, sizeof place.work_item);
    struct text created = {0};
    name_object(&created, object);
    text_puts(&created, " created");
    bool is_carried_out = !fault->is_fatal && (fault->kind == KIND_MISALIGNED_ACCESS ||
                                               fault->kind == KIND_READ_ONLY_WRITE);
    finding_report(&(struct finding){
        .kind = fault->kind,
        .severity = is_carried_out ? SEVERITY_WARNING : SEVERITY_ERROR,
        .title = text_string(&words->title),
        .detail = text_string(&words->detail),
        .hint = words->hint.bytes,
        .site = launch->request.enqueued,
        .kernel = &place,
        .related = {{object->memory.created ? text_string(&created) : NULL,
                     object->memory.created}},
        .count = fault->count,
    });
    text_free(&created);
    free(line_text);
}

static int compare_places(const void *one, const void *other)
{
    const struct abi_site *a = ((const struct fault *)one)->site,
                          *b = ((const struct fault *)other)->site;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->column - (int)b->column;
}

bool faults_report(struct launch *launch, struct text *why)
{
    bool is_failed = false;
    qsort(launch->faults.items, launch->faults.count, sizeof *launch->faults.items, compare_places);
    ARRAY_FOR_EACH(fault, &launch->faults) {
        /* A launch that was cut short must not pass for a complete one, reported or not. */
        bool is_cut_short =
            fault->kind == KIND_KERNEL_TIMEOUT || fault->kind == KIND_STACK_OVERFLOW;
        if (!settings_is_checking(fault->kind) && !is_cut_short)
            continue;
        struct wording words = word(launch, fault);
        report(launch, fault, &words);
        if (fault->is_fatal && !is_failed && settings_get()->on_fault != ON_FAULT_CONTINUE) {
            is_failed = true;
            text_printf(why, "%s, line %" PRIu64 ": %s", text_string(&words.title),
                        fault->site->line, text_string(&words.detail));
        }
        text_free(&words.title);
        text_free(&words.detail);
        text_free(&words.hint);
    }
    return !is_failed;
}
