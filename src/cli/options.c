#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"
#include "cli/commands.h"

enum { NAME_BYTES = 64 };

void option_store(const struct setting *option, const char *source, const char *value, void *values)
{
    struct text error = {0};
    if (!setting_parse(option, value, values, &error))
        exit(cli_fail(EXIT_USAGE, "%s: %s", source, text_string(&error)));
}

void option_refuse(const struct syntax *syntax, const char *word)
{
    char name[NAME_BYTES];
    int length = (int)strcspn(word, "=");
    snprintf(name, sizeof name, "%.*s", length, word);
    struct spelling spelling = {.typed = name + strspn(name, "-")};
    spelling_offer(&spelling, "help");
    for (size_t i = 0; i < syntax->option_count; i++)
        spelling_offer(&spelling, syntax->options[i].name);
    if (spelling.best)
        cli_fail(0, "unknown option '%.*s'; did you mean '--%s'?", length, word, spelling.best);
    else
        cli_fail(0, "unknown option '%.*s'; see 'belay %s --help'", length, word, syntax->command);
    exit(EXIT_USAGE);
}

static const struct setting *find_option(const struct syntax *syntax, const char *name)
{
    for (size_t i = 0; i < syntax->option_count && text_has_prefix(name, "--"); i++)
        if (!strcmp(name + strlen("--"), syntax->options[i].name))
            return &syntax->options[i];
    return NULL;
}

/* Returns how many words the option takes: its value may be the next one. */
static size_t read_option(const struct syntax *syntax, char **words, void *values)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(*words, "="), *words);
    const struct setting *option = find_option(syntax, name);
    if (!option)
        option_refuse(syntax, *words);
    const char *equals = strchr(*words, '='), *value = "";
    if (equals)
        value = equals + 1;
    else if (option->type == SETTING_FLAG)
        value = "yes";
    else if (words[1] && !text_has_prefix(words[1], "--"))
        value = words[1];
    syntax->handle(option, name, value, values);
    return value == words[1] ? 2 : 1;
}

static void exit_if_question(const struct syntax *syntax, const char *word)
{
    if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        fputs(syntax->help, stdout);
    else if (!strcmp(word, "--version"))
        puts("belay " BELAY_VERSION);
    else
        return;
    exit(EXIT_SUCCESS);
}

char **options_read(const struct syntax *syntax, char **words, void *values)
{
    char **next = words, **operand = words;
    while (*next && strcmp(*next, "--") != 0) {
        bool is_standard_input = !strcmp(*next, "-") && !syntax->ends_at_operand;
        if (**next == '-' && !is_standard_input) {
            exit_if_question(syntax, *next);
            next += read_option(syntax, next, values);
        } else if (syntax->ends_at_operand) {
            return next;
        } else {
            *operand++ = *next++;
        }
    }
    next += *next != NULL; /* the "--" */
    while (*next)
        *operand++ = *next++;
    *operand = NULL;
    return words;
}
