#include "program/fault_words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "program/overrun_hint.h"
#include "report/finding.h"

void fault_name_work_item(struct text *text, const struct fault *fault)
{
    text_printf(text, "work-item (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", fault->work_item[0],
                fault->work_item[1], fault->work_item[2]);
}

/* Names with a space in them are descriptions, such as "a string literal". */
void fault_name_object(struct text *text, const char *name)
{
    if (*name)
        text_printf(text, strchr(name, ' ') ? "%s" : "'%s'", name);
    else
        text_puts(text, "an unnamed variable");
}

void fault_count_others(struct text *text, const struct fault *fault, const char *one,
                        const char *several)
{
    if (fault->count > 1)
        text_printf(text, "; %" PRIu64 " more %s too", fault->count - 1,
                    fault->count == 2 ? one : several);
}

static void describe_pixel(struct text *detail, const struct fault_object *image,
                           const struct fault *fault)
{
    text_printf(detail, "pixel (%" PRId64 ",%" PRId64 ",%" PRId64 ") of ", fault->pixel[0],
                fault->pixel[1], fault->pixel[2]);
    fault_name_object(detail, image->name);
    text_printf(detail, ", which is %" PRIu64 " x %" PRIu64 " x %" PRIu64,
                image->image[IMAGE_WIDTH], image->image[IMAGE_HEIGHT], image->image[IMAGE_DEPTH]);
}

static void describe_bytes(struct fault_words *words, const struct fault_scene *scene,
                           const struct fault *fault)
{
    const struct fault_object *object = &scene->object;
    uint64_t bytes = MAX(fault->site->component_bytes * fault->site->component_count, 1);
    text_printf(&words->detail, "%" PRIu64 " byte%s at ", bytes, text_plural(bytes));
    if (fault->object == OBJECT_NONE) {
        text_printf(&words->detail, "address %#" PRIx64 ", %s", (uint64_t)fault->offset,
                    fault->kind == KIND_NULL_ACCESS
                        ? "through a null pointer"
                        : "which is in nothing that the kernel was given");
        return;
    }
    text_printf(&words->detail, "offset %" PRId64 " of ", fault->offset);
    fault_name_object(&words->detail, object->name);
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
        if (!fault->is_fatal)
            text_puts(&words->hint,
                      "if the kernel is meant to write this buffer, create it with "
                      "CL_MEM_READ_WRITE; otherwise check the order of the arguments");
    } else {
        text_printf(&words->detail, ", which holds %" PRIu64 " byte%s", object->size_bytes,
                    text_plural(object->size_bytes));
        overrun_hint(&words->hint, scene, fault, bytes);
    }
}

void fault_word_access(struct fault_words *words, const struct fault_scene *scene,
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
    fault_name_work_item(&words->detail, fault);
    text_puts(&words->detail, is_write ? " writes " : " reads ");
    if (fault->is_pixel)
        describe_pixel(&words->detail, &scene->object, fault);
    else
        describe_bytes(words, scene, fault);
    if (scene->counts_work_items)
        fault_count_others(&words->detail, fault, "work-item does", "work-items do");
    else
        fault_count_others(&words->detail, fault, "access here does", "accesses here do");
}

static struct kernel_place place_of(const struct fault_scene *scene, const struct abi_site *site,
                                    const uint64_t work_item[3])
{
    bool is_included = strcmp(fault_file_of(site), PROGRAM_SOURCE_NAME) != 0;
    return (struct kernel_place){.name = scene->kernel->name,
                                 .file = is_included ? site->file : NULL,
                                 .line = (unsigned)site->line,
                                 .column = (unsigned)site->column,
                                 .work_item = {work_item[0], work_item[1], work_item[2]}};
}

static void report(const struct fault_scene *scene, const struct fault *fault,
                   const struct fault_words *words)
{
    const struct abi_site *site = fault->site;
    const struct fault_object *object = &scene->object;
    OWNED char *line_text =
        program_source_line(scene->program, fault_file_of(site), (unsigned)site->line);
    struct kernel_place place = place_of(scene, site, fault->work_item), other;
    place.line_text = line_text;
    place.argument = *object->name ? object->name : NULL;
    place.has_work_item = fault->has_work_item;
    if (fault->kind == KIND_DATA_RACE || fault->kind == KIND_UNINITIALIZED_READ ||
        fault->kind == KIND_NAN_ORIGIN) {
        other = place_of(scene, fault->other_site, fault->other_work_item);
        other.has_work_item = fault->kind != KIND_UNINITIALIZED_READ;
        place.other = &other;
    }
    OWNED struct text created = {0};
    fault_name_object(&created, object->name);
    text_puts(&created, " created");
    bool is_carried_out =
        !fault->is_fatal &&
        (fault->kind == KIND_MISALIGNED_ACCESS || fault->kind == KIND_READ_ONLY_WRITE ||
         fault->kind == KIND_WRITE_ONLY_READ || fault->kind == KIND_MEMBER_OVERRUN ||
         fault->kind == KIND_KERNEL_TIMEOUT);
    finding_report(&(struct finding){
        .kind = fault->kind,
        .severity = is_carried_out || KIND_BIT(fault->kind) & KINDS_SUSPECT ? SEVERITY_WARNING
                                                                            : SEVERITY_ERROR,
        .title = text_string(&words->title),
        .detail = text_string(&words->detail),
        .hint = words->hint.bytes,
        .site = scene->enqueued,
        .kernel = &place,
        .related = {{object->created ? text_string(&created) : NULL, object->created}},
        .count = fault->count - fault->reported_count,
        .has_stopped = scene->has_stopped,
    });
}

void fault_publish(struct fault_words *words, const struct fault_scene *scene,
                   const struct fault *fault, struct text *why)
{
    text_printf(&words->title, " in kernel '%s'", scene->kernel->name);
    if (!fault->reported_count || fault->count > fault->reported_count)
        report(scene, fault, words);
    if (why && fault_fails_launch(fault))
        text_printf(why, "%s, line %" PRIu64 ": %s", text_string(&words->title), fault->site->line,
                    text_string(&words->detail));
    text_free(&words->title);
    text_free(&words->detail);
    text_free(&words->hint);
}
