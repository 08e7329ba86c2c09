/* Writes the man page and the shell completion from the settings table, so neither can go stale.
 * Usage: fill_template TEMPLATE OUTPUT. A line that is one of the markers below is replaced. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/settings.h"

static void put_roff(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", out);
        else
            fputc(*text, out);
}

static void put_man_title(FILE *out)
{
    fputs(".TH BELAY 1 \"\" \"Belay " BELAY_VERSION "\" \"User Commands\"\n", out);
}

static void put_man_options(FILE *out)
{
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        fputs(".TP\n\\fB\\-\\-", out);
        put_roff(out, row->name);
        if (row->type != SETTING_FLAG) {
            fputs("\\fR=\\fI", out);
            put_roff(out, row->values);
        }
        fputs("\\fR\n\\&", out);
        put_roff(out, row->help);
        if (row->default_text) {
            fputs(". The default is ", out);
            put_roff(out, row->default_text);
        }
        fprintf(out, ".\nVariable: \\fB%s\\fR.\n", row->variable);
    }
}

static void put_man_kinds(FILE *out)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        put_roff(out, kind_name(kind));
        fprintf(out, "%s%s\n", KINDS_COSTLY & KIND_BIT(kind) ? "*" : "",
                kind + 1 < KIND_COUNT ? "," : ".");
    }
}

/* In "a|b|NAME" the capitals stand for something, and are no word to complete. */
static void put_literal_values(FILE *out, const char *values)
{
    for (size_t length; (length = strcspn(values, "|")); values += length + (values[length] != 0))
        if (*values >= 'a' && *values <= 'z')
            fprintf(out, " %.*s", (int)length, values);
}

static void put_bash_options(FILE *out)
{
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        fprintf(out, "        [--%s%s]='", row->name, row->type == SETTING_FLAG ? "" : "=");
        put_literal_values(out, row->values);
        for (enum kind kind = 0; row->type == SETTING_KINDS && kind < KIND_COUNT; kind++)
            fprintf(out, " %s", kind_name(kind));
        fputs("'\n", out);
    }
}

static void put_line(FILE *out, const char *line)
{
    static const struct {
        const char *marker;
        void (*put)(FILE *out);
    } rows[] = {
        {"@MAN_TITLE@", put_man_title},
        {"@MAN_OPTIONS@", put_man_options},
        {"@MAN_KINDS@", put_man_kinds},
        {"@BASH_OPTIONS@", put_bash_options},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        if (strcmp(line, rows[i].marker) == 0) {
            rows[i].put(out);
            return;
        }
    fprintf(out, "%s\n", line);
}

int main(int argc, char **argv)
{
    struct text template = {0};
    FILE *out = argc == 3 && file_read(argv[1], 1 << 20, &template) ? fopen(argv[2], "we") : NULL;
    for (char *rest = template.bytes; out && rest && *rest;)
        put_line(out, strsep(&rest, "\n"));
    text_free(&template);
    if (out && fclose(out) == 0)
        return EXIT_SUCCESS;
    perror("fill_template TEMPLATE OUTPUT");
    return EXIT_FAILURE;
}
