#include "compiler/server.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/spawn.h"
#include "compiler/front/bitcode.h"
#include "compiler/front/job.h"
#include "compiler/front/resident.h"
#include "compiler/front/resources.h"
#include "compiler/front/tool.h"
#include "program/limits.h"

enum { LINGER_MS = 2000, REAP_MS = 250, PATIENCE_MS = LIMIT_COMPILE_SECONDS * 1000 };

static uint64_t ms_from_now(uint64_t duration_ms)
{
    return clock_now_ns() + duration_ms * 1000000;
}

static void die_of_exhaustion(void)
{
    fputs("out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

static bool run_job(struct job *job)
{
    static bool (*const commands[])(struct job *) = {
        [COMMAND_BUILD] = job_build,       [COMMAND_LINK] = job_link,
        [COMMAND_NATIVE] = job_native,     [COMMAND_EXPLAIN] = job_explain,
        [COMMAND_PORTABLE] = job_portable,
    };
    uint64_t command = record_get_number(job->request, REQUEST_COMMAND);
    if (command >= COUNT(commands) || !commands[command]) {
        text_puts(&job->log, "error: the driver and belay-cc come from different builds\n");
        return false;
    }
    job->context = bitcode_create_context(&job->log);
    return commands[command](job);
}

static _Noreturn void work(struct bytes request, int socket, int errors)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(errors, STDERR_FILENO);
    resources_limit();
    struct bytes cores = record_get(request, REQUEST_CORES);
    sched_setaffinity(0, cores.size, (const void *)cores.data);
    if (record_get_number(request, REQUEST_IS_IDLE))
        sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    struct job job = {.request = request};
    bool is_ok = run_job(&job);
    record_put_number(&job.reply, REPLY_IS_OK, is_ok);
    record_put(&job.reply, REPLY_LOG, bytes_of_text(&job.log));
    if (is_ok)
        record_put(&job.reply, REPLY_OUTPUT, bytes_of_text(&job.output));
    protocol_send(socket, bytes_of_text(&job.reply), UINT64_MAX);
    _exit(EXIT_SUCCESS);
}

enum outcome { OUTCOME_ANSWERED, OUTCOME_DIED, OUTCOME_TOO_SLOW, OUTCOME_ABANDONED };

static enum outcome await_worker(int client, int worker, uint64_t limit_ms, struct text *reply)
{
    struct pollfd watched[] = {{.fd = worker, .events = POLLIN}, {.fd = client}};
    if (TEMP_FAILURE_RETRY(poll(watched, COUNT(watched), (int)limit_ms)) == 0)
        return OUTCOME_TOO_SLOW;
    if (watched[1].revents)
        return OUTCOME_ABANDONED;
    return protocol_receive(worker, reply, ms_from_now(limit_ms)) ? OUTCOME_ANSWERED : OUTCOME_DIED;
}

/* Sends the worker's answer, or else appends to `log` why there is none. */
static enum outcome supervise(int client, struct bytes request, int errors, struct text *log)
{
    int ends[2];
    pid_t worker = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (worker = fork()) < 0) {
        text_printf(log, "error: the compiler cannot start a process: %m\n");
        return OUTCOME_DIED;
    }
    if (worker == 0) {
        close(ends[0]);
        dup2(STDOUT_FILENO, client);
        work(request, ends[1], errors);
    }
    setpgid(worker, worker);
    close(ends[1]);
    uint64_t limit_ms = record_get_number(request, REQUEST_TIME_LIMIT_MS);
    OWNED struct text reply = {0};
    enum outcome outcome = await_worker(client, ends[0], limit_ms, &reply);
    if (outcome == OUTCOME_ANSWERED)
        protocol_send(client, bytes_of_text(&reply), ms_from_now(limit_ms));
    close(ends[0]);
    /* A worker that has closed its socket by dying keeps the status that it died with. */
    kill(-worker, SIGKILL);
    int status = spawn_wait(worker);
    if (outcome == OUTCOME_TOO_SLOW)
        text_printf(log, "error: compiling took longer than the limit of %g s\n",
                    (double)limit_ms / 1000);
    if (outcome == OUTCOME_DIED)
        tool_explain_death("the compiler", status, errors, log);
    return outcome;
}

static _Noreturn void answer(int client)
{
    struct text request = {0}, log = {0}, reply = {0};
    if (!protocol_receive(client, &request, ms_from_now(PATIENCE_MS)))
        _exit(EXIT_SUCCESS);
    int errors = fd_from_bytes("errors", "", 0);
    enum outcome outcome = supervise(client, bytes_of_text(&request), errors, &log);
    if (outcome == OUTCOME_DIED || outcome == OUTCOME_TOO_SLOW) {
        record_put(&reply, REPLY_LOG, bytes_of_text(&log));
        protocol_send(client, bytes_of_text(&reply), ms_from_now(LINGER_MS));
    }
    _exit(EXIT_SUCCESS);
}

static void accept_client(int socket, int client)
{
    pid_t supervisor = fork();
    if (supervisor == 0) {
        dup2(STDOUT_FILENO, socket);
        answer(client);
    }
    close(client);
}

/* Reaps those that have ended. */
static bool has_children(void)
{
    pid_t ended;
    do
        ended = waitpid(-1, NULL, WNOHANG);
    while (ended > 0);
    return ended == 0;
}

void server_run(int socket)
{
    alloc_on_failure(die_of_exhaustion);
    resident_open();
    /* The first request is on its way, however busy the machine is. */
    for (uint64_t leave_ns = ms_from_now(PATIENCE_MS); clock_now_ns() < leave_ns;) {
        int client = -1;
        bool is_knocked = fd_await(socket, POLLIN, ms_from_now(REAP_MS));
        if (is_knocked && !protocol_receive_knock(socket, &client))
            return;
        if (client >= 0)
            accept_client(socket, client);
        if (has_children() || is_knocked)
            leave_ns = ms_from_now(LINGER_MS);
    }
}
