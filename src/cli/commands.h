/* The subcommands. Each gets the words after its name, ended by NULL, and returns the exit status.
 */
#ifndef BELAY_CLI_COMMANDS_H
#define BELAY_CLI_COMMANDS_H

#include "base/macros.h"

enum {
    EXIT_USAGE = 2,
    /* As env(1) and timeout(1) have them. */
    EXIT_SETUP_FAILED = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

int cli_run(char **words);
int cli_replay(char **words);
int cli_cc(char **words);
int cli_report(char **words);
int cli_doctor(char **words);

/* Writes "belay: error: " and the message to stderr, and returns `status`. */
int cli_fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* For alloc_on_failure(). */
void cli_run_out_of_memory(void);

#endif
