/* Checks that were under way when the program ended, and so have no result. */
#include <stdio.h>

#include "base/settings.h"
#include "cli/run/steps.h"
#include "report/session.h"

static void report(pid_t program, struct finding finding)
{
    finding.kind = KIND_UNCHECKED;
    finding.severity = SEVERITY_WARNING;
    finding.pid = program;
    finding_report(&finding);
}

void unfinished_report(pid_t program)
{
    const struct session *session = session_get();
    int launches = session->unfinished[UNFINISHED_LAUNCHES];
    char detail[128];
    snprintf(detail, sizeof detail,
             "%d launch%s not known to have finished, and may have faults "
             "that were not reported",
             launches, launches == 1 ? " was" : "es were");
    if (launches > 0 && (settings_get()->checks & KINDS_OF_KERNELS))
        report(program,
               (struct finding){.title = "the program ended with kernels in flight",
                                .detail = detail,
                                .hint = "if it hung, --kernel-timeout=TIME names the kernel",
                                .count = (uint64_t)launches});
    if (session->unfinished[UNFINISHED_LEAK_CHECKS] > 0)
        report(program, (struct finding){
                            .title = "a process ended without a check for leaks",
                            .detail = "that check runs when a process returns from main or calls "
                                      "exit"});
}
