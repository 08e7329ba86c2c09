/* The steps of `belay run`, in order. */
#ifndef BELAY_CLI_RUN_STEPS_H
#define BELAY_CLI_RUN_STEPS_H

#include <signal.h>
#include <sys/types.h>
#include <sys/user.h>

#include "cli/options.h"
#include "report/blackbox.h"
#include "report/callsite.h"

/* Checks the options and the variables behind them, and puts the options into the environment,
 * where settings_get() and the program find them. Returns the program's words. A mistake ends the
 * process. */
char **options_export(char **words);
/* Its two halves, for another command that takes the same options. */
option_handler options_export_value;
void options_export_variables(void);

/* All the steps that follow, for the program with these words. Returns the exit status. */
int run_program(char **program);

/* Sets the variables that put Belay between this process's children and their drivers. Returns 0,
 * or says why not and returns an exit status. */
int environment_prepare(const char *driver);

/* The words that run `program` under gdb, which last as long as the process. Call it once the
 * environment is prepared. NULL, with errno set, on failure. */
char **gdb_wrap(char **program);

/* Runs the program to its end, passing signals on to it. Returns 0 with its wait status in
 * `ending`, or says why it could not start and returns an exit status. */
int supervise_program(char **words, int *ending);

/* Ends this process as the program ended: with its exit status, or by the same signal. */
int supervise_imitate(int ending);

/* Answers each process that has asked for a tracer. Where the system forbids it, it runs without.
 */
void tracer_attach_to_newcomers(void);

/* Lets a stopped thread go on as if it were not traced. `status` is from waitpid(). */
void tracer_handle_stop(pid_t thread, int status);

/* Reports the checks that were still under way, as `unchecked` findings of `program`. */
void unfinished_report(pid_t program);

/* ---- crash.c ---- */

/* What a tracer sees of the thread that takes a fatal signal. */
struct death {
    siginfo_t signal;
    pid_t thread;
    struct user_regs_struct registers;
    const struct callsite *stack;
};

/* Reports driver-crash if a driver is involved. */
void crash_report_traced(const struct blackbox *box, const struct death *death);
/* The same for all that have ended with no tracer. The program's is the one known wait status. */
void crash_report_untraced(pid_t program, int ending);

void crash_describe_interruption(void);

#endif
