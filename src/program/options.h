/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#ifndef BELAY_PROGRAM_OPTIONS_H
#define BELAY_PROGRAM_OPTIONS_H

#include "base/array.h"
#include "program/program.h"

enum option_flag {
    OPTION_UNOPTIMISED = 1 << 0,
    OPTION_DEBUG = 1 << 1,
    OPTION_WARNINGS_ARE_ERRORS = 1 << 2,
    OPTION_CREATE_LIBRARY = 1 << 3,
    OPTION_ENABLE_LINK_OPTIONS = 1 << 4,
    OPTION_DECLARATIONS = 1 << 5, /* no word sets it: see REQUEST_NEEDS_DECLARATIONS */
};

enum option_step { STEP_COMPILE = 1, STEP_LINK = 2 };

struct options {
    unsigned flags;
    ARRAY(const char *) clang_args; /* what Clang is to be given, but for the folders */
    ARRAY(const char *) include_folders;
    char *words; /* what the strings point into */
};

/* `string` may be NULL. The caller frees `options`, even after a failure. BUILD_BAD_OPTIONS comes
 * with a line in `log`. */
enum build_status options_parse(const char *string, enum option_step step, struct options *options,
                                struct text *log);
void options_free(struct options *options);
/* The same, for a caller that needs only the verdict. */
enum build_status options_check(const char *string, enum option_step step, struct text *log);

#endif
