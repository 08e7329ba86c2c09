#include "cli/run/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "base/spelling.h"
#include "cli/commands.h"

enum { HELP_COLUMNS = 88 };

static void print_kinds(void)
{
    int column = HELP_COLUMNS;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (column + (int)strlen(kind_name(kind)) >= HELP_COLUMNS)
            column = printf("\n ");
        column += printf(" %s%s", kind_name(kind), KINDS_COSTLY & KIND_BIT(kind) ? "*" : "");
    }
}

static void print_help(void)
{
    puts("Usage: belay run [OPTIONS] [--] PROGRAM [ARG...]\n"
         "Run a program, and report its OpenCL mistakes with their source lines.\n\nOptions:");
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        bool has_value = row->type != SETTING_FLAG || strcmp(row->default_text, "no") != 0;
        printf("  --%s%s%s", row->name, has_value ? "=" : "", has_value ? row->values : "");
        if (has_value && row->default_text)
            printf("  (default: %s)", row->default_text);
        printf("  [%s]\n      %s\n", row->variable, row->help);
    }
    printf("\nKinds of check (* is costly, and off by default):");
    print_kinds();
    puts("\n\nExamples:\n"
         "  belay run ./app\n"
         "  belay run --checks=all,-leak --kernel-timeout=2s python3 train.py\n"
         "  belay run --driver=system --sync ./app\n"
         "  belay run --json=findings.%p.jsonl --error-exitcode=1 -- make test");
}

/* Checked and absolute values only, so that every process reads the same whatever its folder. */
static int export_value(const struct setting *row, const char *value, const char *source)
{
    struct settings parsed = {0};
    char **string = (char **)((char *)&parsed + row->offset);
    bool is_path = row->type == SETTING_INPUT || row->type == SETTING_OUTPUT;
    struct text error = {0};
    int status = 0;
    if (!setting_parse(row, value, &parsed, &error))
        status = cli_fail(EXIT_USAGE, "%s%s: %s", source == row->name ? "--" : "", source,
                          text_string(&error));
    else if (is_path)
        value = *string;
    if (!status && setenv(row->variable, value, true))
        status = cli_fail(EXIT_SETUP_FAILED, "cannot set %s: %s", row->variable, strerror(errno));
    if (is_path || row->type == SETTING_STRING)
        free(*string);
    text_free(&error);
    return status;
}

static const struct setting *find_option(const char *word)
{
    const char *start = word + strspn(word, "-");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct spelling spelling = {.typed = name};
    spelling_offer(&spelling, "help");
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        if (start == word + 2 && !strcmp(row->name, name))
            return row;
        spelling_offer(&spelling, row->name);
    }
    int shown = (int)strcspn(word, "=");
    if (spelling.best)
        cli_fail(0, "unknown option '%.*s'; did you mean '--%s'?", shown, word, spelling.best);
    else
        cli_fail(0, "unknown option '%.*s'; see 'belay run --help'", shown, word);
    return NULL;
}

/* Moves `words` to the option's last word. */
static int apply_option(char ***words)
{
    const struct setting *row = find_option(**words);
    if (!row)
        return EXIT_USAGE;
    const char *value = strchr(**words, '='), *next = (*words)[1];
    if (value)
        value++;
    else if (row->type == SETTING_FLAG)
        value = "yes";
    else
        value = next && strncmp(next, "--", 2) != 0 ? *++*words : "";
    return export_value(row, value, row->name);
}

static int check_variables(void)
{
    int status = 0;
    for (size_t i = 0; i < settings_count && !status; i++) {
        const struct setting *row = &settings_table[i];
        const char *value = setting_read_variable(row);
        if (value)
            status = export_value(row, value, row->variable);
    }
    return status;
}

char **options_apply(char **words, int *status)
{
    *status = 0;
    for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++) {
        if (!strcmp(*words, "--help") || !strcmp(*words, "-h")) {
            print_help();
            return NULL;
        }
        if (!strcmp(*words, "--version")) {
            puts("belay " BELAY_VERSION);
            return NULL;
        }
        if ((*status = apply_option(&words)))
            return NULL;
    }
    words += *words && !strcmp(*words, "--");
    *status = *words ? check_variables()
                     : cli_fail(EXIT_USAGE, "no program to run; see 'belay run --help'");
    return *status ? NULL : words;
}
