/* Puts misuses into words, whichever device the kernel ran on. */
#include <inttypes.h>

#include "program/image_format.h"
#include "program/misuse.h"

static void name_function(struct text *text, unsigned use)
{
    static const char *const suffixes[PIXEL_TYPE_MASK + 1] = {[PIXEL_FLOAT] = "f",
                                                              [PIXEL_HALF] = "h",
                                                              [PIXEL_SIGNED] = "i",
                                                              [PIXEL_UNSIGNED] = "ui",
                                                              [PIXEL_INTEGER] = "i"};
    text_printf(text, "%s_image%s", use & PIXEL_WRITTEN ? "write" : "read",
                suffixes[use & PIXEL_TYPE_MASK]);
}

static void word_format(struct fault_words *words, const char *image, unsigned use, uint32_t format)
{
    text_puts(&words->title, "wrong function for an image's format");
    text_puts(&words->detail, " calls ");
    name_function(&words->detail, use);
    text_puts(&words->detail, " on ");
    fault_name_object(&words->detail, image);
    text_printf(&words->detail, ", whose channels are %s; the result is undefined",
                image_format_type_name(image_format_of_field(format)));
    unsigned suited = PIXEL_FLOAT;
    while (!misuse_suits_format(suited, format))
        suited++;
    text_puts(&words->hint, "that format needs ");
    name_function(&words->hint, suited | (use & PIXEL_WRITTEN));
    text_puts(&words->hint, "; use that, or create the image with another channel type");
}

static void word_sampler(struct fault_words *words, unsigned use, uint32_t sampler)
{
    bool repeats = (sampler & SAMPLER_ADDRESS_MASK) >= SAMPLER_ADDRESS_REPEAT;
    text_puts(&words->title, "wrong sampler for an image read");
    text_puts(&words->detail, " calls ");
    name_function(&words->detail, use);
    if (use & PIXEL_AT_INTEGERS) {
        text_printf(&words->detail, " at integer coordinates, with a sampler that %s",
                    repeats                        ? "repeats"
                    : sampler & SAMPLER_NORMALIZED ? "takes normalised ones"
                                                   : "filters linearly");
        text_puts(&words->hint, "integer coordinates need CLK_NORMALIZED_COORDS_FALSE, "
                                "CLK_FILTER_NEAREST and a mode that does not repeat");
    } else if (repeats && !(sampler & SAMPLER_NORMALIZED)) {
        text_puts(&words->detail, " with a sampler that repeats, but whose coordinates are not "
                                  "normalised");
        text_puts(&words->hint, "the repeating modes need CLK_NORMALIZED_COORDS_TRUE, and "
                                "coordinates that are divided by the image's size");
    } else {
        text_puts(&words->detail, " with a sampler that filters linearly");
        text_puts(&words->hint, "integers need CLK_FILTER_NEAREST; to filter, use read_imagef on "
                                "a normalised or a floating-point format");
    }
    text_puts(&words->detail, "; the result is undefined");
}

/* SPIR-V may have no lines. */
static void name_line(struct text *text, uint64_t line)
{
    if (line)
        text_printf(text, " on line %" PRIu64, line);
}

static void word_alias(struct fault_words *words, const struct fault_scene *scene,
                       const struct abi_site *read)
{
    text_puts(&words->title, "one image is both read and written");
    text_puts(&words->detail, " writes ");
    fault_name_object(&words->detail, scene->object.name);
    text_puts(&words->detail, ", and the launch reads ");
    fault_name_object(&words->detail,
                      scene->kernel->args[read->misuse.object - OBJECT_FIRST_ARG].name);
    name_line(&words->detail, read->line);
    text_puts(&words->detail, ", but the two arguments share their memory");
    text_puts(&words->hint, "a GPU caches an image's reads apart from its writes: write to other "
                            "memory, or use one read_write argument for both");
}

static void word_write_only(struct fault_words *words, const char *name, enum site_kind access)
{
    text_puts(&words->title, "read of write-only memory");
    text_puts(&words->detail,
              access == SITE_ATOMIC ? " makes an atomic operation that reads " : " reads ");
    fault_name_object(&words->detail, name);
    text_puts(&words->detail, ", which was created with CL_MEM_WRITE_ONLY");
    text_puts(&words->hint, "the flag says what kernels do, and a read may then give anything: "
                            "create it with CL_MEM_READ_WRITE");
}

static void word_early_use(struct fault_words *words, const char *name,
                           const struct abi_misuse *misuse)
{
    bool is_target = misuse->what == MISUSE_COPY_TARGET;
    text_printf(&words->title, "%s of an unfinished asynchronous copy is %s",
                is_target ? "target" : "source", is_target ? "used" : "overwritten");
    text_puts(&words->detail, misuse->detail == SITE_LOAD ? " reads " : " writes ");
    text_puts(&words->detail, *name ? "a part of " : "");
    fault_name_object(&words->detail, *name ? name : "some memory");
    text_puts(&words->detail, misuse->other_line ? " that the copy" : " that a copy");
    name_line(&words->detail, misuse->other_line);
    text_printf(&words->detail, " may still be %s", is_target ? "writing" : "reading");
    text_puts(&words->hint, "first call wait_group_events with the event of that copy; a barrier, "
                            "or a wait for another event, does not end it");
}

static void word_early_end(struct fault_words *words, const char *name)
{
    text_puts(&words->title, "asynchronous copy is never waited for");
    text_puts(&words->detail, " ends while this copy");
    if (*name) {
        text_puts(&words->detail, " to ");
        fault_name_object(&words->detail, name);
    }
    text_puts(&words->detail, " may still be under way");
    text_puts(&words->hint, "every path to the kernel's end must call wait_group_events with the "
                            "event of each copy");
}

static void word_subscript(struct fault_words *words, const struct abi_misuse *misuse,
                           int64_t index)
{
    text_printf(&words->title, "index outside its %s",
                misuse->what == MISUSE_MEMBER ? "member"
                : misuse->what == MISUSE_ROW  ? "row"
                                              : "array");
    text_printf(&words->detail,
                " uses the index %" PRId64 " in %s, where the valid ones are 0 to %" PRIu64, index,
                misuse->what == MISUSE_MEMBER ? "an array inside a struct"
                : misuse->what == MISUSE_ROW  ? "a row of an array"
                                              : "an array",
                misuse->detail - 1);
    text_printf(&words->hint,
                "that reaches what lies %s it, and a compiler may assume that it does not: bound "
                "the index, or go through a pointer if it is meant",
                index < 0 ? "before" : "after");
}

static void word_passed_member(struct fault_words *words, const struct abi_misuse *misuse,
                               int64_t index)
{
    text_puts(&words->title, "access outside its member");
    text_printf(&words->detail,
                " reaches element %" PRId64 " of an array inside a struct, where the valid ones "
                "are 0 to %" PRIu64 "\nthe array is passed to a function",
                index, misuse->detail - 1);
    name_line(&words->detail, misuse->other_line);
    text_printf(&words->hint,
                "that is what lies %s the array: compare its length with the count or offset that "
                "goes with it, or pass the struct's own address if it is meant",
                index < 0 ? "before" : "after");
}

void misuse_word(struct fault_words *words, const struct fault_scene *scene,
                 const struct fault *fault)
{
    const struct abi_misuse *misuse = &fault->site->misuse;
    const char *name = scene->object.name;
    fault_name_work_item(&words->detail, fault);
    switch (misuse->what) {
    case MISUSE_FORMAT:
        word_format(words, name, (unsigned)misuse->detail, (uint32_t)fault->offset);
        break;
    case MISUSE_SAMPLER:
        word_sampler(words, (unsigned)misuse->detail, (uint32_t)fault->offset);
        break;
    case MISUSE_ALIASED_WRITE:
        word_alias(words, scene, fault->other_site);
        break;
    case MISUSE_WRITE_ONLY:
        word_write_only(words, name, (enum site_kind)misuse->detail);
        break;
    case MISUSE_COPY_TARGET:
    case MISUSE_COPY_SOURCE:
        word_early_use(words, name, misuse);
        break;
    case MISUSE_COPY_AT_END:
        word_early_end(words, name);
        break;
    case MISUSE_PASSED_MEMBER:
        word_passed_member(words, misuse, fault->offset);
        break;
    default:
        word_subscript(words, misuse, fault->offset);
    }
}
