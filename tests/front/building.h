/* Short ways to build a program and judge the outcome. */
#ifndef BELAY_TESTS_FRONT_BUILDING_H
#define BELAY_TESTS_FRONT_BUILDING_H

#include <string.h>

#include "program/program.h"
#include "support/scratch.h"

static inline struct source_file file_of(const char *name, const char *text)
{
    return (struct source_file){name, text, strlen(text)};
}

static inline struct build_request request_of(const char *source, const char *options)
{
    return (struct build_request){PROGRAM_EXECUTABLE, file_of(NULL, source), .options = options};
}

/* Frees the log, which must contain `words` or, if they are NULL, be empty. */
static inline void expect_log(struct text *log, const char *words)
{
    if (words ? !strstr(text_string(log), words) : log->length > 0)
        fail_msg("expected %s, but the log is:\n%s", words ? words : "nothing", text_string(log));
    text_free(log);
}

static inline struct program *expect_built(struct build_request request, const char *warning)
{
    struct program *program;
    struct text log = {0};
    enum build_status status = program_build(&request, &program, &log);
    expect_log(&log, warning);
    assert_int_equal(status, BUILD_OK);
    if (!program)
        abort();
    return program;
}

static inline struct program *build(const char *source, const char *options)
{
    return expect_built(request_of(source, options), NULL);
}

static inline void expect_refused(struct build_request request, const char *error)
{
    struct program *program;
    struct text log = {0};
    assert_int_equal(program_build(&request, &program, &log), BUILD_FAILED);
    expect_log(&log, error);
}

static inline void expect_line(const struct program *program, const char *file, unsigned line,
                               const char *expected)
{
    char *text = program_source_line(program, file, line);
    assert_string_equal(text ? text : "(none)", expected);
    free(text);
}

#endif
