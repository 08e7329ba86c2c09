/* Puts a kernel's faults into words, whichever device it ran on. */
#ifndef BELAY_PROGRAM_FAULT_WORDS_H
#define BELAY_PROGRAM_FAULT_WORDS_H

#include "program/fault.h"
#include "program/program.h"
#include "report/callsite.h"

struct fault_object {
    const char *name;
    enum space space;
    uint64_t size_bytes;
    const uint64_t *image;          /* by enum image_field, for a fault at a pixel */
    const struct callsite *created; /* or NULL */
};

/* The launch in which a fault happened, and the object that it concerns. */
struct fault_scene {
    const struct program *program;
    const struct kernel_info *kernel;
    const uint64_t *global_size; /* in three dimensions */
    uint64_t group_items;        /* 0 if it is not known */
    const struct callsite *enqueued;
    struct fault_object object;
    /* Gives an argument that is a value of up to eight bytes, extended with zeros. It may be NULL.
     */
    uint64_t (*value_of)(const void *launch, unsigned index);
    const void *launch;
    bool has_stopped;       /* as in struct finding */
    bool counts_work_items; /* a fault's count is of those that commit it, not of its occurrences */
};

struct fault_words {
    struct text title, detail, hint;
};

static inline const char *fault_file_of(const struct abi_site *site)
{
    return *site->file ? site->file : PROGRAM_SOURCE_NAME;
}

void fault_name_work_item(struct text *text, const struct fault *fault);
void fault_name_object(struct text *text, const char *name);
/* Appends "; N more ... too" if the fault has occurred more than once. */
void fault_count_others(struct text *text, const struct fault *fault, const char *one,
                        const char *several);

/* For a fault that is out of bounds, null, misaligned or a write to read-only memory. */
void fault_word_access(struct fault_words *words, const struct fault_scene *scene,
                       const struct fault *fault);

/* Makes a finding of `words`, and frees them. If the fault fails its launch, the reason is appended
 * to `why`, which may be NULL. */
void fault_publish(struct fault_words *words, const struct fault_scene *scene,
                   const struct fault *fault, struct text *why);

#endif
