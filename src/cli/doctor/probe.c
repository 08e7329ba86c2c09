#include "cli/doctor/probe.h"

#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/spawn.h"

enum { POLL_US = 2000, LAST_WORDS_MS = 500 };

/* The last is how the parent asks a hung child where it is. */
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPWR};

static const char maps_path[] = "/proc/self/maps";
static struct probe *own_probe;
static sighandler_t known_handlers[NSIG];

static void note_place_and_die(int number)
{
    if (!own_probe->frames[0]) {
        file_read_start(maps_path, own_probe->maps, sizeof own_probe->maps);
        backtrace(own_probe->frames, PROBE_MOST_FRAMES);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_signals(struct probe *probe)
{
    struct sigaction ours = {.sa_handler = note_place_and_die, .sa_flags = SA_ONSTACK};
    for (int number = 1; number < NSIG; number++) {
        struct sigaction found;
        if (sigaction(number, NULL, &found))
            continue;
        if (probe->steps_taken && found.sa_handler != known_handlers[number])
            probe->replaced_signals |= UINT64_C(1) << (number - 1);
        known_handlers[number] = found.sa_handler;
    }
    /* A driver may need its own handler, as PoCL does for division by zero, so ours go in once. */
    for (size_t i = 0; i < COUNT(fatal_signals) && !probe->steps_taken; i++) {
        sigaction(fatal_signals[i], &ours, NULL);
        known_handlers[fatal_signals[i]] = note_place_and_die;
    }
}

void probe_begin_step(struct probe *probe, enum probe_step step)
{
    watch_signals(probe);
    file_read_start(maps_path, probe->maps, sizeof probe->maps);
    probe->step = step;
    probe->steps_taken++;
}

static _Noreturn void run_child(const struct probe_request *request, struct probe *probe)
{
    static char signal_stack[1 << 16];
    own_probe = probe;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd <= STDERR_FILENO && nowhere >= 0; fd++)
        dup2(nowhere, fd);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    exercise(request, probe);
    probe->is_finished = true;
    if (*probe->error)
        _exit(EXIT_SUCCESS);
    /* Drivers crash in their destructors too. */
    probe_begin_step(probe, STEP_EXIT);
    exit(EXIT_SUCCESS);
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* False if some step takes longer than the limit. */
static bool await_end(pid_t child, const struct probe *probe, uint64_t limit_ms)
{
    uint64_t deadline_ns = 0;
    for (unsigned seen = UINT_MAX; !has_ended(child); usleep(POLL_US)) {
        if (seen != probe->steps_taken) {
            seen = probe->steps_taken;
            deadline_ns = clock_now_ns() + limit_ms * 1000000;
        } else if (clock_now_ns() > deadline_ns) {
            return false;
        }
    }
    return true;
}

static void judge(pid_t child, struct probe *probe, unsigned timeout_s)
{
    bool is_hung = !await_end(child, probe, timeout_s * UINT64_C(1000));
    if (is_hung) {
        kill(child, SIGPWR);
        await_end(child, probe, LAST_WORDS_MS);
    }
    kill(-child, SIGKILL);
    /* A child that is stuck in a device's kernel module may outlast even that. */
    int status = await_end(child, probe, LAST_WORDS_MS) ? spawn_wait(child) : 0;
    probe->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (is_hung)
        probe->outcome = PROBE_HUNG;
    else if (WIFSIGNALED(status))
        probe->outcome = PROBE_CRASHED;
    else if (!probe->is_finished)
        probe->outcome = PROBE_EXITED;
    else
        probe->outcome = *probe->error ? PROBE_FAILED : PROBE_PASSED;
}

/* A faulty driver may have written anywhere. */
static void make_safe(struct probe *probe)
{
    probe->step = MIN(probe->step, STEP_EXIT);
    probe->device_count = MIN(probe->device_count, PROBE_MOST_DEVICES);
    for (size_t i = 0; i < PROBE_MOST_DEVICES; i++)
        probe->devices[i][PROBE_NAME_BYTES - 1] = '\0';
    for (size_t i = 0; i < probe->device_count; i++)
        probe->descriptions[i][PROBE_DESCRIPTION_BYTES - 1] = '\0';
    probe->device[PROBE_NAME_BYTES - 1] = '\0';
    probe->error[sizeof probe->error - 1] = '\0';
    probe->path[sizeof probe->path - 1] = '\0';
    probe->maps[sizeof probe->maps - 1] = '\0';
}

const struct probe *probe_run(const struct probe_request *request)
{
    /* The first call loads the unwinder, which a signal handler must not do. */
    backtrace(&(void *){NULL}, 1);
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    struct probe *probe =
        mmap(NULL, sizeof *probe, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = probe == MAP_FAILED ? -1 : fork();
    if (child < 0) {
        perror("belay: error: cannot start a process");
        exit(2);
    }
    if (child == 0)
        run_child(request, probe);
    setpgid(child, child);
    judge(child, probe, request->timeout_s);
    make_safe(probe);
    return probe;
}

/* The file behind a line of the maps, if that is code which the doctor itself does not have. */
static const char *foreign_code_in(const char *line)
{
    static char own_maps[sizeof own_probe->maps];
    if (!*own_maps)
        file_read_start(maps_path, own_maps, sizeof own_maps);
    const char *path = strchr(line, '/');
    if (!path || !strstr(line, " r-x") || strstr(own_maps, text_format(" %s\n", path)))
        return NULL;
    return path;
}

string_list probe_loaded_libraries(const struct probe *probe)
{
    string_list libraries = {0};
    char *rest = alloc_string(probe->maps);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (foreign_code_in(line))
            string_list_add(&libraries, strchr(line, '/'));
    return libraries;
}

const char *probe_blamed_library(const struct probe *probe)
{
    for (size_t i = 0; i < PROBE_MOST_FRAMES; i++) {
        uintptr_t address = (uintptr_t)probe->frames[i];
        char *rest = alloc_string(probe->maps);
        for (const char *line; address && (line = strsep(&rest, "\n")) && *line;) {
            char *dash;
            if (address >= strtoull(line, &dash, 16) && *dash &&
                address < strtoull(dash + 1, NULL, 16) && foreign_code_in(line))
                return strchr(line, '/');
        }
    }
    return NULL;
}
