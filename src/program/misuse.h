/* Misuses: things that a kernel does which are undefined, and which Belay carries out all the same.
 * A kernel has code to report one only where its variant shows that it may happen, and reports each
 * place once, without a count. */
#ifndef BELAY_PROGRAM_MISUSE_H
#define BELAY_PROGRAM_MISUSE_H

#include "program/fault_words.h"

/* With what its site's `detail` and its fault's `offset` hold. */
enum misuse {
    MISUSE_FORMAT,       /* an enum pixel_use; the image's format */
    MISUSE_SAMPLER,      /* an enum pixel_use; the sampler's bits */
    MISUSE_ALIASED_READ, /* this and the next are a fault only together: see misuse_pair() */
    MISUSE_ALIASED_WRITE,
    MISUSE_WRITE_ONLY,  /* an enum site_kind */
    MISUSE_COPY_TARGET, /* an enum site_kind */
    MISUSE_COPY_SOURCE,
    MISUSE_COPY_AT_END,
    MISUSE_MEMBER, /* this and the next three: the array's length; the index */
    MISUSE_PASSED_MEMBER,
    MISUSE_ROW,
    MISUSE_SUBSCRIPT, /* of an array that may be either */
};

enum kind misuse_kind(enum misuse misuse);
/* The fault of a SITE_MISUSE, without its work-item. */
struct fault misuse_fault(const struct abi_site *site, int64_t value);

/* How a call of read_image or write_image uses its image: a type, and flags. */
enum pixel_use {
    PIXEL_FLOAT,
    PIXEL_HALF,
    PIXEL_SIGNED,
    PIXEL_UNSIGNED,
    PIXEL_INTEGER, /* SPIR-V does not say which */
    PIXEL_TYPE_MASK = 7,
    PIXEL_WRITTEN = 8,
    PIXEL_AT_INTEGERS = 16, /* its coordinates are */
    PIXEL_USE_COUNT = 32
};

/* `format` is an IMAGE_FORMAT. A vendor's own suits any use. */
bool misuse_suits_format(unsigned use, uint32_t format);
bool misuse_suits_sampler(unsigned use, uint32_t sampler);

/* Whether it is undefined to read through one argument and write through another, if they share
 * memory. */
bool misuse_is_conflict(const struct arg_info *read, const struct arg_info *written);

/* Whether the memory of two arguments overlaps, and they are such a conflict. */
typedef bool misuse_alias_test(const void *launch, unsigned read, unsigned written);
/* Once a launch has ended: makes one fault of each aliased write that has a read to go with it, and
 * removes the other aliased reads and writes. */
void misuse_pair(struct faults *faults, misuse_alias_test *are_aliased, const void *launch);

/* In misuse_words.c. */
void misuse_word(struct fault_words *words, const struct fault_scene *scene,
                 const struct fault *fault);

#endif
