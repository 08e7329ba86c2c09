/* The command lines of the subcommands. A mistake in one ends the process with EXIT_USAGE. */
#ifndef BELAY_CLI_OPTIONS_H
#define BELAY_CLI_OPTIONS_H

#include "base/settings.h"

/* `source` is what a message should call the option: "--json", or the variable behind it. */
typedef void option_handler(const struct setting *option, const char *source, const char *value,
                            void *values);

struct syntax {
    const char *command, *help;
    const struct setting *options;
    size_t option_count;
    option_handler *handle;
    bool ends_at_operand; /* the words after the first operand are another program's */
};

/* Hands each option among `words` to the handler, along with `values`. Returns the operands, ended
 * by NULL, in the same array. --help and --version end the process. */
char **options_read(const struct syntax *syntax, char **words, void *values);

/* Checks the value, and stores it in the option's field of the struct `values`. */
option_handler option_store;

_Noreturn void option_refuse(const struct syntax *syntax, const char *word);

#endif
