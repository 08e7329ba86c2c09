#include "report/suppress.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

#include "base/file.h"
#include "base/settings.h"
#include "base/spelling.h"
#include "report/symbols.h"

#define BLANKS " \t\v\f"

enum { MAX_FILE_BYTES = 1 << 20, MAX_SHOWN_ERRORS = 10 };
enum scope { SCOPE_KERNEL = 1, SCOPE_FUNCTION = 2, SCOPE_FILE = 4, SCOPE_ANY = 7 };

static const struct {
    const char *name;
    enum scope scope;
} scopes[] = {{"kernel", SCOPE_KERNEL}, {"function", SCOPE_FUNCTION}, {"file", SCOPE_FILE}};

/* ---- Reading ---- */

static bool parse_kind(const char *word, kind_set *kinds, struct text *error)
{
    enum kind kind;
    bool is_all = !strcmp(word, "*") || !strcmp(word, "all");
    if (is_all || kind_from_name(word, &kind)) {
        *kinds = is_all ? KINDS_KNOWN : KIND_BIT(kind);
        return true;
    }
    struct spelling spelling = {.typed = word};
    for (kind = 0; kind < KIND_COUNT; kind++)
        spelling_offer(&spelling, kind_name(kind));
    text_printf(error, "'%.80s' is not a kind of finding", word);
    spelling_put_guess(&spelling, error);
    return false;
}

/* A word before a single colon must name a scope. Two colons belong to a C++ name. */
static bool parse_pattern(char *text, struct suppression *rule, struct text *error)
{
    char *end = text;
    while (isalpha((unsigned char)*end))
        end++;
    char *mark = end + strspn(end, BLANKS);
    rule->scopes = SCOPE_ANY;
    rule->pattern = text;
    if (end == text || (*mark != ':' && *mark != '=') || mark[1] == ':')
        return true;
    *end = '\0';
    rule->pattern = mark + 1 + strspn(mark + 1, BLANKS);
    struct spelling spelling = {.typed = text};
    for (size_t i = 0; i < COUNT(scopes); i++) {
        rule->scopes = scopes[i].scope;
        if (!strcmp(text, scopes[i].name))
            return true;
        spelling_offer(&spelling, scopes[i].name);
    }
    text_printf(error, "'%.80s' is not one of kernel, function and file", text);
    spelling_put_guess(&spelling, error);
    return false;
}

/* The line has no comment, and no blanks at its ends. */
static bool parse_rule(char *line, struct suppression *rule, struct text *error)
{
    char *end = line + strcspn(line, BLANKS ":"), *rest = end + strspn(end, BLANKS);
    if (*rest == ':')
        rest += 1 + strspn(rest + 1, BLANKS);
    *end = '\0';
    if (!parse_kind(line, &rule->kinds, error) || !parse_pattern(rest, rule, error))
        return false;
    if (!*rule->pattern)
        text_printf(error, "a pattern is needed, as in '%s kernel:NAME'; * matches all", line);
    else if (rule->scopes == SCOPE_KERNEL && strpbrk(rule->pattern, BLANKS))
        text_puts(error, "a kernel's name has no spaces; give each pattern a line of its own");
    else if (rule->scopes == SCOPE_ANY && strpbrk(rule->pattern, BLANKS))
        text_puts(error, "write the pattern as kernel:NAME, function:NAME or file:NAME");
    return !error->length;
}

static char *strip(char *line)
{
    char *end = line;
    while (*end && !(*end == '#' && (end == line || strchr(BLANKS, end[-1]))))
        end++;
    *end = '\0';
    return text_trim(line);
}

bool suppressions_read(struct suppressions *suppressions, const char *path, const char *prefix,
                       struct text *errors)
{
    const char *problem = file_read_setting(path, MAX_FILE_BYTES, &suppressions->source);
    if (problem && errno == EFBIG)
        problem = "it is larger than 1 MiB";
    if (problem) {
        text_printf(errors, "%scannot read the suppressions in '%s': %s\n", prefix, path, problem);
        return false;
    }
    char *rest = suppressions->source.bytes;
    if (rest && text_has_prefix(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);
    unsigned bad_lines = 0;
    for (unsigned number = 1; rest && *rest; number++) {
        char *line = strip(text_take_line(&rest));
        struct suppression rule;
        OWNED struct text error = {0};
        if (*line && parse_rule(line, &rule, &error) && !ARRAY_PUSH(&suppressions->rules, rule))
            text_puts(&error, "out of memory");
        if (error.length && ++bad_lines <= MAX_SHOWN_ERRORS)
            text_printf(errors, "%s%s:%u: %s\n", prefix, path, number, text_string(&error));
    }
    if (bad_lines > MAX_SHOWN_ERRORS)
        text_printf(errors, "%s%s: %u more bad lines\n", prefix, path,
                    bad_lines - MAX_SHOWN_ERRORS);
    return !bad_lines;
}

void suppressions_free(struct suppressions *suppressions)
{
    text_free(&suppressions->source);
    ARRAY_FREE(&suppressions->rules);
}

/* ---- Matching ---- */

static bool matches_name(const char *pattern, const char *name)
{
    return !fnmatch(pattern, name ? name : "", 0);
}

/* The whole path, or what follows any of its slashes. */
static bool matches_path(const char *pattern, const char *path)
{
    while (path && !matches_name(pattern, path))
        path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL;
    return path;
}

static bool matches(const struct suppression *rule, const struct finding *finding,
                    const struct stack *stack)
{
    if (rule->scopes == SCOPE_ANY && !strcmp(rule->pattern, "*"))
        return true;
    for (const struct kernel_place *place = finding->kernel; place; place = place->other)
        if (((rule->scopes & SCOPE_KERNEL) && matches_name(rule->pattern, place->name)) ||
            ((rule->scopes & SCOPE_FILE) && matches_path(rule->pattern, place->file)))
            return true;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
        if (((rule->scopes & SCOPE_FUNCTION) && matches_name(rule->pattern, frame->function)) ||
            ((rule->scopes & SCOPE_FILE) && (matches_path(rule->pattern, frame->file) ||
                                             matches_path(rule->pattern, frame->module))))
            return true;
    return false;
}

static struct suppressions in_force;

static void read_setting(void)
{
    OWNED struct text errors = {0};
    if (!suppressions_read(&in_force, settings_get()->suppress_path, "belay: warning: ", &errors))
        finding_print("%s", text_string(&errors));
}

bool finding_is_suppressed(const struct finding *finding)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    struct stack stack;
    symbols_describe(finding->site, &stack);
    ARRAY_FOR_EACH(rule, &in_force.rules)
        if ((rule->kinds & KIND_BIT(finding->kind)) && matches(rule, finding, &stack))
            return true;
    return false;
}
