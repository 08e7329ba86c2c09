/* Runs the program as a child, and stands in for it towards the outside. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/run/steps.h"

/* What the program must inherit, as if it had been started directly. */
struct heritage {
    sigset_t mask;
    struct sigaction on_child;
};

/* All signals but those of job control, which must stop and resume this process too. */
static void take_signals(sigset_t *taken, struct heritage *heritage)
{
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    sigfillset(taken);
    for (size_t i = 0; i < COUNT(job_control); i++)
        sigdelset(taken, job_control[i]);
    sigprocmask(SIG_BLOCK, taken, &heritage->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &heritage->on_child);
}

static _Noreturn void become_program(char **words, const struct heritage *heritage, int error_fd)
{
    /* SIGKILL cannot be passed on by hand. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGCHLD, &heritage->on_child, NULL);
    sigprocmask(SIG_SETMASK, &heritage->mask, NULL);
    execvp(words[0], words);
    int error = errno;
    file_write_fd(error_fd, &error, sizeof error);
    _exit(EXIT_CANNOT_EXECUTE);
}

/* The child's id, or -1 with errno set. */
static pid_t start_program(char **words, const struct heritage *heritage)
{
    int errors[2], error = 0;
    if (pipe2(errors, O_CLOEXEC))
        return -1;
    pid_t child = fork();
    if (child == 0)
        become_program(words, heritage, errors[1]);
    if (child < 0)
        error = errno;
    close(errors[1]);
    if (read(errors[0], &error, sizeof error) > 0)
        waitpid(child, NULL, 0);
    close(errors[0]);
    errno = error;
    return error ? -1 : child;
}

/* The terminal signals the whole process group, so the program has those already; but a hang-up
 * goes to the session's leader alone. */
static bool needs_passing_on(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_code <= 0 && info->si_pid != child && info->si_pid != getpid();
}

/* Whether the program has ended. Threads that are being traced report here too. */
static bool collect_children(pid_t child, int *ending)
{
    int status;
    for (pid_t thread; (thread = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        if (WIFSTOPPED(status)) {
            tracer_handle_stop(thread, status);
        } else if (thread == child) {
            *ending = status;
            return true;
        }
    }
    return false;
}

int supervise_program(char **words, int *ending)
{
    sigset_t taken;
    struct heritage heritage;
    take_signals(&taken, &heritage);
    pid_t child = start_program(words, &heritage);
    if (child < 0)
        return cli_fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE,
                        "cannot run '%s': %s", words[0], strerror(errno));
    while (!collect_children(child, ending)) {
        siginfo_t info;
        tracer_attach_to_newcomers();
        if (sigwaitinfo(&taken, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        if (info.si_signo == SIGINT || info.si_signo == SIGTERM || info.si_signo == SIGQUIT)
            crash_describe_interruption();
        if (needs_passing_on(&info, child))
            kill(child, info.si_signo);
    }
    crash_report_untraced(child, *ending);
    unfinished_report(child);
    return 0;
}

int supervise_imitate(int ending)
{
    if (WIFEXITED(ending))
        return WEXITSTATUS(ending);
    int number = WTERMSIG(ending);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* A second core would overwrite the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
