#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/spelling.h"
#include "cli/commands.h"
#include "report/render.h"

static const struct command {
    const char *name, *help;
    int (*run)(char **words);
} commands[] = {
    {"run", "Run a program on Belay's device or a vendor's, and report its mistakes", cli_run},
    {"replay", "Run again a launch that 'belay run --capture' has written", cli_replay},
    {"cc", "Compile an OpenCL C file, and say how each kernel will run", cli_cc},
    {"report", "Merge findings files into one report: text, SARIF or HTML", cli_report},
    {"doctor", "Find out why OpenCL does not work on this machine", cli_doctor},
};

int cli_fail(int status, const char *format, ...)
{
    OWNED struct text message = {0};
    TEXT_PRINT_ARGUMENTS(&message, format);
    fprintf(stderr, "%s%s\n", render_prefix(SEVERITY_ERROR), text_string(&message));
    return status;
}

static void print_help(FILE *out)
{
    fputs("Usage: belay COMMAND [ARG...]\n"
          "OpenCL that does not crash: mistakes become error codes and reports with a source "
          "line.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].help);
    fputs("\nOptions:\n"
          "  --help     Show this help; 'belay COMMAND --help' shows a command's\n"
          "  --version  Show the version\n"
          "\nExamples:\n"
          "  belay run ./app                    Check a program on Belay's CPU device\n"
          "  belay run --driver=system ./app    Check it on the installed drivers\n",
          out);
}

static int refuse_word(const char *word)
{
    struct spelling spelling = {.typed = word};
    spelling_offer(&spelling, "--help");
    spelling_offer(&spelling, "--version");
    for (size_t i = 0; i < COUNT(commands); i++)
        spelling_offer(&spelling, commands[i].name);
    const char *what = *word == '-' ? "option" : "command";
    if (access(word, X_OK) == 0 && strchr(word, '/'))
        return cli_fail(EXIT_USAGE, "unknown command '%s'; did you mean 'belay run %s'?", word,
                        word);
    if (spelling.best)
        return cli_fail(EXIT_USAGE, "unknown %s '%s'; did you mean '%s'?", what, word,
                        spelling.best);
    return cli_fail(EXIT_USAGE, "unknown %s '%s'; see 'belay --help'", what, word);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    for (size_t i = 0; i < COUNT(commands); i++)
        if (!strcmp(word, commands[i].name))
            return commands[i].run(argv + 2);
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
        print_help(stdout);
    else if (!strcmp(word, "--version"))
        puts("belay " BELAY_VERSION);
    else
        return refuse_word(word);
    return 0;
}
