#include "program/options.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "program/limits.h"

enum shape {
    SHAPE_WORD,
    SHAPE_PREFIX, /* anything may follow in the same word */
    SHAPE_VALUE,  /* its value is the rest of the word, or else the next word */
};

enum use { USE_IGNORE, USE_CLANG, USE_FOLDER, USE_LANGUAGE };
enum { STEP_ANY = STEP_COMPILE | STEP_LINK };

/* The first row that matches counts. */
static const struct option_row {
    const char *name;
    enum shape shape;
    unsigned steps;
    enum use use;
    unsigned flag;
} rows[] = {
    {"-D", SHAPE_VALUE, STEP_COMPILE, USE_CLANG, 0},
    {"-U", SHAPE_VALUE, STEP_COMPILE, USE_CLANG, 0},
    {"-include", SHAPE_VALUE, STEP_COMPILE, USE_CLANG, 0},
    {"-I", SHAPE_VALUE, STEP_COMPILE, USE_FOLDER, 0},
    {"-cl-std=", SHAPE_PREFIX, STEP_ANY, USE_LANGUAGE, 0},
    {"-w", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-Werror", SHAPE_WORD, STEP_ANY, USE_CLANG, OPTION_WARNINGS_ARE_ERRORS},
    {"-g", SHAPE_WORD, STEP_ANY, USE_IGNORE, OPTION_DEBUG},
    {"-cl-opt-disable", SHAPE_WORD, STEP_ANY, USE_IGNORE, OPTION_UNOPTIMISED},
    {"-cl-single-precision-constant", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-fp32-correctly-rounded-divide-sqrt", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-mad-enable", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-no-signed-zeros", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-unsafe-math-optimizations", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-finite-math-only", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-fast-relaxed-math", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-cl-uniform-work-group-size", SHAPE_WORD, STEP_ANY, USE_CLANG, 0},
    {"-create-library", SHAPE_WORD, STEP_LINK, USE_IGNORE, OPTION_CREATE_LIBRARY},
    {"-enable-link-options", SHAPE_WORD, STEP_LINK, USE_IGNORE, OPTION_ENABLE_LINK_OPTIONS},
    /* Hints that the spec lets a device pass over, and what Belay does unasked. */
    {"-cl-denorms-are-zero", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-cl-strict-aliasing", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-cl-no-subgroup-ifp", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-cl-kernel-arg-info", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-cl-no-signed-zeroes", SHAPE_WORD, STEP_ANY, USE_IGNORE,
     0}, /* the spec's own spelling once */
    /* Other vendors' options. */
    {"-Wf,", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-Wb,", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-W", SHAPE_PREFIX, STEP_ANY, USE_CLANG, 0},
    {"-cl-nv-maxrregcount", SHAPE_VALUE, STEP_ANY, USE_IGNORE, 0},
    {"-cl-nv-opt-level", SHAPE_VALUE, STEP_ANY, USE_IGNORE, 0},
    {"-cl-nv-arch", SHAPE_VALUE, STEP_ANY, USE_IGNORE, 0},
    {"-cl-nv-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-nv-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-cl-intel-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-ze-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-cl-amd-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-cl-arm-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-cl-auto-vectorize-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-qcom-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-fbin-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-fno-bin-", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-fno-alias", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-save-temps", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
    {"-legacy", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-profiling", SHAPE_WORD, STEP_ANY, USE_IGNORE, 0},
    {"-O", SHAPE_PREFIX, STEP_ANY, USE_IGNORE, 0},
};

static const char *const languages[] = {"-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2",
                                        "-cl-std=CL2.0", "-cl-std=CL3.0"};

struct parser {
    char *rest;
    bool has_open_quote;
    struct options *options;
    struct text *log;
};

/* The length of the C character constant at `text`, as in -DSEPARATOR=',', or 0. */
static size_t character_constant_length(const char *text)
{
    if (text[0] != '\'' || !text[1] || !text[2])
        return 0;
    if (text[1] == '\\')
        return text[3] == '\'' ? 4 : 0;
    return text[2] == '\'' ? 3 : 0;
}

static bool is_escape(const char *text, char quote)
{
    return text[0] == '\\' && (text[1] == '"' || text[1] == (quote ? '\\' : ' '));
}

/* Cuts the next word out in place, or gives NULL. Quotes and backslashes work much as in a shell,
 * but a character constant in a macro's value and an apostrophe in a path stay as they are. */
static char *take_word(struct parser *parser)
{
    char *from = parser->rest;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = from;
    char *to = from;
    char quote = '\0';
    bool has_value = false;
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        size_t constant = !quote && has_value ? character_constant_length(from) : 0;
        has_value |= *from == '=';
        bool may_open = to == word || to[-1] == '=' || (to == word + 2 && *word == '-');
        if (constant) {
            to = (char *)memmove(to, from, constant) + constant;
            from += constant - 1;
        } else if (is_escape(from, quote)) {
            *to++ = *++from;
        } else if (quote && *from == quote) {
            quote = '\0';
        } else if (!quote && (*from == '"' || (*from == '\'' && may_open))) {
            quote = *from;
        } else {
            *to++ = *from;
        }
    }
    parser->has_open_quote |= quote != '\0';
    parser->rest = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static const struct option_row *find_row(const char *word)
{
    for (const struct option_row *row = rows; row < rows + COUNT(rows); row++) {
        size_t length = strlen(row->name);
        if (strncmp(word, row->name, length) == 0 && (row->shape != SHAPE_WORD || !word[length]))
            return row;
    }
    return NULL;
}

static enum build_status push_arg(struct options *options, const char *arg)
{
    return ARRAY_PUSH(&options->clang_args, arg) ? BUILD_OK : BUILD_NO_MEMORY;
}

static enum build_status choose_language(struct parser *parser, const char *word)
{
    for (size_t i = 0; i < COUNT(languages); i++)
        if (strcasecmp(word, languages[i]) == 0)
            return push_arg(parser->options, languages[i]);
    text_printf(parser->log, "error: '%s' is none of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0\n", word);
    return BUILD_BAD_OPTIONS;
}

static enum build_status apply_value(struct parser *parser, const struct option_row *row,
                                     const char *word)
{
    struct options *options = parser->options;
    const char *value = word + strlen(row->name);
    if (!*value && !(value = take_word(parser))) {
        text_printf(parser->log, "error: the option '%s' needs a value\n", word);
        return BUILD_BAD_OPTIONS;
    }
    if (row->use == USE_FOLDER)
        return !*value || ARRAY_PUSH(&options->include_folders, value) ? BUILD_OK : BUILD_NO_MEMORY;
    if (row->use == USE_IGNORE)
        return BUILD_OK;
    /* Clang would read a word that starts with @ as a file of further options. */
    if (*value == '@') {
        text_printf(parser->log, "error: the value of '%s' may not start with @\n", row->name);
        return BUILD_BAD_OPTIONS;
    }
    return push_arg(options, row->name) == BUILD_OK ? push_arg(options, value) : BUILD_NO_MEMORY;
}

static enum build_status apply_word(struct parser *parser, enum option_step step, const char *word)
{
    const struct option_row *row = find_row(word);
    if (!row || !(row->steps & step)) {
        text_printf(parser->log, "error: '%s' is not a %s option\n", word,
                    step == STEP_LINK ? "link" : "build");
        return BUILD_BAD_OPTIONS;
    }
    parser->options->flags |= row->flag;
    if (row->shape == SHAPE_VALUE)
        return apply_value(parser, row, word);
    if (row->use == USE_LANGUAGE)
        return choose_language(parser, word);
    return row->use == USE_CLANG ? push_arg(parser->options, word) : BUILD_OK;
}

enum build_status options_parse(const char *string, enum option_step step, struct options *options,
                                struct text *log)
{
    *options = (struct options){0};
    if (string && strnlen(string, LIMIT_OPTIONS_BYTES + 1) > LIMIT_OPTIONS_BYTES) {
        text_printf(log, "error: the options are past the limit of %d MiB\n",
                    LIMIT_OPTIONS_BYTES >> 20);
        return BUILD_BAD_OPTIONS;
    }
    options->words = alloc_string(string ? string : "");
    struct parser parser = {.rest = options->words, .options = options, .log = log};
    enum build_status status = options->words ? BUILD_OK : BUILD_NO_MEMORY;
    for (const char *word; status == BUILD_OK && (word = take_word(&parser));)
        if (*word)
            status = apply_word(&parser, step, word);
    if (status != BUILD_OK)
        return status;
    if (parser.has_open_quote) {
        text_puts(log, "error: a quote in the options is never closed\n");
        return BUILD_BAD_OPTIONS;
    }
    if ((options->flags & OPTION_ENABLE_LINK_OPTIONS) &&
        !(options->flags & OPTION_CREATE_LIBRARY)) {
        text_puts(log, "error: '-enable-link-options' needs '-create-library'\n");
        return BUILD_BAD_OPTIONS;
    }
    return BUILD_OK;
}

void options_free(struct options *options)
{
    ARRAY_FREE(&options->clang_args);
    ARRAY_FREE(&options->include_folders);
    free(options->words);
    options->words = NULL;
}

enum build_status options_check(const char *string, enum option_step step, struct text *log)
{
    OWNED_BY(options_free) struct options options = {0};
    return options_parse(string, step, &options, log);
}
