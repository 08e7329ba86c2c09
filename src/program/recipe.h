/* All that went into a program, so that another compiler can build it again: a record, which a
 * captured launch holds. A program from a binary has one only under --capture, if the cache has it.
 */
#ifndef BELAY_PROGRAM_RECIPE_H
#define BELAY_PROGRAM_RECIPE_H

#include "program/program.h"
#include "program/record.h"

/* These are stored. Never renumber or reuse a tag. */
enum recipe_tag {
    RECIPE_UNIT = 1,         /* repeated: what was compiled in one go */
    RECIPE_LINK_OPTIONS = 2, /* only if the units were linked; the first is that of the last link */
};

enum unit_tag {
    UNIT_OPTIONS = 1,
    UNIT_FILE = 2,    /* repeated file records: the source, and then each file that it includes */
    UNIT_SPIRV = 3,   /* in place of the files, with its specialisation constants set */
    UNIT_DIALECT = 4, /* as in struct build_request */
};

/* Each gives a program that was just made its recipe. */
void recipe_note_build(struct program *program, const struct build_request *request);
void recipe_note_link(struct program *program, const struct program *const *inputs, size_t count,
                      const char *options);

/* These pass a recipe through the user's cache, as program_save_sources() does the text. */
void recipe_save(const struct program *program);
void recipe_recall(struct program *program);

static inline bool recipe_is_linked(struct bytes recipe)
{
    return record_count(recipe, RECIPE_LINK_OPTIONS) > 0;
}

/* Builds an executable from a recipe, with no file from the disk. Answers as program_build(). */
enum build_status recipe_build(struct bytes recipe, struct program **out, struct text *log);

#endif
