/* Reports on processes that die, or are interrupted, inside a vendor's driver. They are made from
 * the processes' black boxes. */
#include "cli/run/steps.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/processor.h"
#include "base/signals.h"
#include "report/module.h"
#include "report/render.h"
#include "report/session.h"

enum { SHOWN_COMMANDS = 8 };

/* A copy, so that it holds still while it is read. */
static struct blackbox *current;

static const struct blackbox_file *find_file(uintptr_t address)
{
    for (size_t i = current->file_count; i-- > 0;)
        if (current->files[i].start <= address && address < current->files[i].end)
            return &current->files[i];
    return NULL;
}

static bool locate_in_box(uintptr_t address, const char **path, uintptr_t *bias)
{
    const struct blackbox_file *file = find_file(address);
    if (file) {
        *path = file->path;
        *bias = file->bias;
    }
    return file;
}

static int compare_order(const void *first, const void *second)
{
    /* Unused entries, whose order is 0, wrap round to the end. */
    uint64_t a = ((const struct blackbox_entry *)first)->order - 1;
    uint64_t b = ((const struct blackbox_entry *)second)->order - 1;
    return (a > b) - (a < b);
}

static void tidy_entries(struct blackbox_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        entries[i].name[sizeof entries[i].name - 1] = '\0';
        entries[i].frame_count = MIN(entries[i].frame_count, BLACKBOX_FRAMES);
    }
    qsort(entries, count, sizeof *entries, compare_order);
}

static void open_box(const struct blackbox *box)
{
    free(current);
    current = alloc_copy(box, sizeof *box);
    current->file_count = MIN(current->file_count, BLACKBOX_FILES);
    for (size_t i = 0; i < current->file_count; i++)
        current->files[i].path[BLACKBOX_PATH_BYTES - 1] = '\0';
    tidy_entries(current->calls, COUNT(current->calls));
    tidy_entries(current->recent_calls, COUNT(current->recent_calls));
    tidy_entries(current->commands, COUNT(current->commands));
    module_set_locator(locate_in_box);
}

/* Files that a driver's threads loaded since the last call, such as a CPU driver's kernels. */
static void add_late_files(void)
{
    char path[64], line[BLACKBOX_PATH_BYTES], *rest;
    snprintf(path, sizeof path, "/proc/%d/maps", current->pid);
    FILE *list = fopen(path, "re");
    struct blackbox_file *added = NULL;
    while (list && current->file_count < BLACKBOX_FILES && fgets(line, sizeof line, list)) {
        *strchrnul(line, '\n') = '\0';
        uintptr_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        const char *name = strchr(rest, '/');
        if (!name || find_file(start) || !strstr(name, ".so"))
            continue;
        if (!added || strcmp(added->path, name) != 0) {
            added = &current->files[current->file_count++];
            *added = (struct blackbox_file){.bias = start, .start = start};
            snprintf(added->path, sizeof added->path, "%s", name);
        }
        added->end = end;
    }
    if (list)
        fclose(list);
}

static const struct callsite *site_of(const struct blackbox_entry *entry)
{
    return callsite_intern(entry->frames, entry->frame_count);
}

static void put_entry(struct text *out, const struct blackbox_entry *entry, const char *remark,
                      size_t frame_count)
{
    char label[sizeof entry->name + 64];
    snprintf(label, sizeof label, "%s%s", entry->name, remark);
    size_t length = out->length;
    render_stack(out, 2, label, site_of(entry), frame_count);
    if (out->length == length)
        text_printf(out, "  %s\n", label);
}

static void put_activity(struct text *out)
{
    char remark[64];
    text_puts(out, current->calls[0].order ? "calls in progress:\n" : "no call was in progress\n");
    for (size_t i = 0; i < COUNT(current->calls) && current->calls[i].order; i++) {
        snprintf(remark, sizeof remark, " on thread %d", current->calls[i].thread);
        put_entry(out, &current->calls[i], remark, BLACKBOX_FRAMES);
    }
    size_t count = 0;
    if (current->commands[0].order)
        text_puts(out, "commands in flight, oldest first:\n");
    for (; count < COUNT(current->commands) && current->commands[count].order; count++)
        if (count < SHOWN_COMMANDS)
            put_entry(out, &current->commands[count], "", 2);
    uint64_t unshown = count - MIN(count, SHOWN_COMMANDS) + current->unlisted_commands;
    if (unshown)
        text_printf(out, "  and %" PRIu64 " more\n", unshown);
}

static void put_last_calls(struct text *out)
{
    if (current->recent_calls[0].order)
        text_puts(out, "last calls, oldest first:\n");
    for (size_t i = 0; i < COUNT(current->recent_calls) && current->recent_calls[i].order; i++) {
        const struct blackbox_entry *entry = &current->recent_calls[i];
        OWNED struct text remark = {0};
        if (entry->status)
            text_printf(&remark, " (error %d)", entry->status);
        if (entry->repeats > 1)
            text_printf(&remark, " (%" PRIu64 " times)", entry->repeats);
        put_entry(out, entry, text_string(&remark), 1);
    }
}

static void put_libraries(struct text *out)
{
    const char *heading = "libraries that the driver loaded:\n";
    for (size_t i = 0; i < current->file_count; i++)
        if (current->files[i].is_drivers) {
            text_printf(out, "%s  %s\n", heading, current->files[i].path);
            heading = "";
        }
}

static const struct blackbox_entry *find_call(pid_t thread)
{
    for (size_t i = 0; i < COUNT(current->calls); i++)
        if (current->calls[i].order && current->calls[i].thread == thread)
            return &current->calls[i];
    return NULL;
}

/* The faulting thread's own call; or else the work that a driver's thread would be doing. */
static const struct blackbox_entry *find_suspect(const struct death *death)
{
    const struct blackbox_entry *own = death ? find_call(death->thread) : NULL;
    if (current->commands[0].order && (!own || own->is_blocking))
        return current->commands;
    return own ? own : current->calls[0].order ? current->calls : NULL;
}

static void report(int number, const struct death *death, enum severity severity)
{
    OWNED struct text detail = {0};
    if (death) {
        text_printf(&detail, "thread %d of process %d took the signal", death->thread,
                    current->pid);
        if (death->signal.si_code > 0)
            text_printf(&detail, " at address 0x%" PRIxPTR, (uintptr_t)death->signal.si_addr);
        text_puts(&detail, "\n");
        render_stack(&detail, 2, "faulted", death->stack, CALLSITE_MAX_FRAMES);
        text_puts(&detail, "registers:\n");
        processor_put_registers(&detail, &death->registers);
    } else {
        text_printf(&detail, "process %d was not traced, so the faulting thread is not known\n",
                    current->pid);
    }
    put_activity(&detail);
    put_last_calls(&detail);
    put_libraries(&detail);
    const struct blackbox_entry *suspect = find_suspect(death);
    OWNED char *title =
        number
            ? text_format(
                  "the program died of SIG%s (%s) %s", sigabbrev_np(number), strsignal(number),
                  severity == SEVERITY_ERROR ? "inside the driver" : "while the driver was at work")
            : alloc_string("a process ended in the middle of a call to the driver");
    bool is_ambiguous = suspect == current->commands && current->commands[1].order;
    finding_report(&(struct finding){
        .kind = KIND_DRIVER_CRASH,
        .severity = severity,
        .title = title,
        .detail = detail.bytes,
        .hint = is_ambiguous ? "--sync leaves one command in flight, and so names the right one"
                             : "--driver=belay checks the kernels too, and names the line at fault",
        .site = suspect ? site_of(suspect) : NULL,
        .site_label = suspect == current->commands ? "oldest command enqueued" : "called",
        .pid = current->pid});
}

/* A driver's frame must be on the stack, perhaps under the host's own crash handler. One of
 * Belay's above it means that the driver had called the application back. */
static bool is_in_driver(const struct death *death)
{
    for (size_t i = 0; death->stack && i < death->stack->frame_count; i++) {
        const struct blackbox_file *file = find_file((uintptr_t)death->stack->frames[i] - 1);
        if (file && (file->is_drivers || !strcmp(basename(file->path), "libbelay.so")))
            return file->is_drivers;
    }
    /* The stack was cut short, by a wild jump for instance. */
    return find_call(death->thread);
}

void crash_report_traced(const struct blackbox *box, const struct death *death)
{
    open_box(box);
    add_late_files();
    if (is_in_driver(death))
        report(death->signal.si_signo, death, SEVERITY_ERROR);
}

static bool is_alive(pid_t pid)
{
    return !kill(pid, 0) || errno != ESRCH;
}

void crash_report_untraced(pid_t program, int ending)
{
    struct session *session = session_get();
    for (struct blackbox *box = session->boxes; box < session->boxes + COUNT(session->boxes);
         box++) {
        if (!box->pid)
            return;
        int number = box->pid == program && WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
        if (box->state != BLACKBOX_UNTRACED || box->has_aborted || is_alive(box->pid) ||
            (box->pid == program && !signal_is_crash(number)))
            continue;
        open_box(box);
        if (current->calls[0].order || (number && current->commands[0].order))
            report(number, NULL,
                   number && current->calls[0].order ? SEVERITY_ERROR : SEVERITY_WARNING);
    }
}

void crash_describe_interruption(void)
{
    const struct session *session = session_get();
    for (size_t i = 0; i < COUNT(session->boxes) && session->boxes[i].pid; i++) {
        open_box(&session->boxes[i]);
        if (current->state == BLACKBOX_CLOSED ||
            !(current->calls[0].order || current->commands[0].order))
            continue;
        OWNED struct text note = {0};
        text_printf(&note, "%sinterrupted while process %d was using the driver\n",
                    render_prefix(SEVERITY_NOTE), current->pid);
        put_activity(&note);
        fputs(note.bytes, stderr);
    }
}
