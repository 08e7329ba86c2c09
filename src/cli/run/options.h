/* The command line of `belay run`. */
#ifndef BELAY_CLI_RUN_OPTIONS_H
#define BELAY_CLI_RUN_OPTIONS_H

/* Checks the options and the variables behind them, and puts the options into the environment,
 * where settings_get() and the program find them. Returns the program's words. A mistake ends the
 * process. */
char **options_export(char **words);

#endif
