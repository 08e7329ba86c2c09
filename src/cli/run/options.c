/* The command line of `belay run`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/run/steps.h"

enum { HELP_COLUMNS = 88 };

static void put_kinds(struct text *out)
{
    size_t line_start = 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!kind || out->length - line_start + strlen(kind_name(kind)) >= HELP_COLUMNS) {
            line_start = out->length;
            text_puts(out, "\n ");
        }
        text_printf(out, " %s%s", kind_name(kind),
                    KINDS_COSTLY & KIND_BIT(kind)    ? "*"
                    : KINDS_SUSPECT & KIND_BIT(kind) ? "?"
                                                     : "");
    }
}

static void put_help(struct text *out)
{
    text_puts(
        out,
        "Usage: belay run [OPTIONS] [--] PROGRAM [ARG...]\n"
        "Run a program, and report its OpenCL mistakes with their source lines.\n\nOptions:\n");
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        bool has_value = row->type != SETTING_FLAG || strcmp(row->default_text, "no") != 0;
        text_printf(out, "  --%s%s%s", row->name, has_value ? "=" : "",
                    has_value ? row->values : "");
        if (has_value && row->default_text)
            text_printf(out, "  (default: %s)", row->default_text);
        text_printf(out, "  [%s]\n      %s\n", row->variable, row->help);
    }
    text_puts(out, "\nKinds of check (* is costly, and needs 'all'; ? needs 'suspect'):");
    put_kinds(out);
    text_puts(out, "\n\nExamples:\n"
                   "  belay run ./app\n"
                   "  belay run --checks=all,-leak --kernel-timeout=2s python3 train.py\n"
                   "  belay run --driver=system --sync ./app\n"
                   "  belay run --json=findings.%p.jsonl --error-exitcode=1 -- make test\n");
}

/* Checked and absolute values only, so that every process reads the same whatever its folder. */
void options_export_value(const struct setting *row, const char *source, const char *value,
                          void *unused)
{
    (void)unused;
    struct settings parsed = {0};
    option_store(row, source, value, &parsed);
    char **string = (char **)((char *)&parsed + row->offset);
    bool is_path = row->type == SETTING_INPUT || row->type == SETTING_OUTPUT;
    if (setenv(row->variable, is_path ? *string : value, true))
        exit(cli_fail(EXIT_SETUP_FAILED, "cannot set %s: %m", row->variable));
    if (is_path || row->type == SETTING_STRING)
        free(*string);
}

void options_export_variables(void)
{
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        const char *value = setting_read_variable(row);
        if (value)
            options_export_value(row, row->variable, value, NULL);
    }
}

char **options_export(char **words)
{
    OWNED struct text help = {0};
    put_help(&help);
    const struct syntax syntax = {"run",          help.bytes,           settings_table,
                                  settings_count, options_export_value, .ends_at_operand = true};
    char **program = options_read(&syntax, words, NULL);
    if (!*program)
        exit(cli_fail(EXIT_USAGE, "no program to run; see 'belay run --help'"));
    options_export_variables();
    return program;
}
