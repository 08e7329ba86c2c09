/* Reports on processes that die, or are interrupted, inside a vendor's driver. They are made from
 * the processes' black boxes. */
#ifndef BELAY_CLI_RUN_CRASH_H
#define BELAY_CLI_RUN_CRASH_H

#include <signal.h>
#include <sys/user.h>

#include "report/blackbox.h"
#include "report/callsite.h"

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
