/* Traces the processes that use a vendor's driver, to see a crashing thread before it goes. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/processor.h"
#include "base/signals.h"
#include "cli/run/steps.h"
#include "report/module.h"
#include "report/session.h"

enum { LARGEST_STATUS_BYTES = 65536 };

static bool attach(pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    bool is_attached = false;
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        is_attached |= thread && !ptrace(PTRACE_SEIZE, thread, NULL, (long)PTRACE_O_TRACECLONE);
    }
    if (threads)
        closedir(threads);
    return is_attached;
}

void tracer_attach_to_newcomers(void)
{
    struct session *session = session_get();
    for (size_t i = 0; i < COUNT(session->boxes) && session->boxes[i].pid; i++) {
        struct blackbox *box = &session->boxes[i];
        if (box->state == BLACKBOX_WANTS_TRACER)
            box->state = attach(box->pid) ? BLACKBOX_TRACED : BLACKBOX_UNTRACED;
    }
}

static uint64_t read_field(const char *status, const char *name, int base)
{
    const char *field = strstr(status, name);
    return field ? strtoumax(field + strlen(name), NULL, base) : 0;
}

/* The box of the thread's process, if the signal is about to end that process. */
static struct blackbox *find_doomed(pid_t thread, int number)
{
    char path[64], status[LARGEST_STATUS_BYTES];
    snprintf(path, sizeof path, "/proc/%d/status", thread);
    file_read_start(path, status, sizeof status);
    pid_t process = (pid_t)read_field(status, "\nTgid:", 10);
    uint64_t survived = read_field(status, "\nSigCgt:", 16) | read_field(status, "\nSigIgn:", 16);
    struct session *session = session_get();
    for (size_t i = 0; i < COUNT(session->boxes) && !(survived >> (number - 1) & 1); i++)
        if (process && session->boxes[i].pid == process)
            return &session->boxes[i];
    return NULL;
}

struct walk {
    void *frames[CALLSITE_MAX_FRAMES];
    size_t count;
};

static int note_frame(Dwfl_Frame *frame, void *data)
{
    struct walk *walk = data;
    Dwarf_Addr address;
    bool is_interrupted;
    if (!libdw.dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    /* Call sites hold return addresses, which lie just past the instruction meant. */
    walk->frames[walk->count++] = (void *)(address + is_interrupted);
    return walk->count < CALLSITE_MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static const struct callsite *walk_stack(pid_t process, const struct death *death)
{
    struct walk walk = {0};
    if (module_load_libdw()) {
        Dwfl *files = libdw.dwfl_begin(&module_callbacks);
        if (files && !libdw.dwfl_linux_proc_report(files, process) &&
            !libdw.dwfl_report_end(files, NULL, NULL) &&
            !libdw.dwfl_linux_proc_attach(files, process, true))
            libdw.dwfl_getthread_frames(files, death->thread, note_frame, &walk);
        libdw.dwfl_end(files);
    }
    if (!walk.count)
        walk.frames[walk.count++] = (void *)(processor_program_counter(&death->registers) + 1);
    return callsite_intern(walk.frames, walk.count);
}

static void examine(pid_t thread, int number)
{
    struct blackbox *box = signal_is_crash(number) ? find_doomed(thread, number) : NULL;
    struct death death = {.thread = thread};
    struct iovec registers = {&death.registers, sizeof death.registers};
    if (!box || box->has_aborted || box->is_reported ||
        ptrace(PTRACE_GETSIGINFO, thread, NULL, &death.signal) ||
        ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &registers))
        return;
    if (death.signal.si_code <= 0 && death.signal.si_pid != box->pid)
        return;
    death.stack = walk_stack(box->pid, &death);
    box->is_reported = true;
    crash_report_traced(box, &death);
}

void tracer_handle_stop(pid_t thread, int status)
{
    int number = WSTOPSIG(status), event = status >> 16;
    if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, NULL, NULL);
        return;
    }
    if (!event)
        examine(thread, number);
    ptrace(PTRACE_CONT, thread, NULL, (long)(event ? 0 : number));
}
