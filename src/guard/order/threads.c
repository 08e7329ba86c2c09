#include "guard/order/threads.h"

#include <dirent.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/file.h"

enum { LARGEST_FILE_BYTES = 65536 };

static const char *read_about(pid_t thread, const char *name, struct text *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    text_free(content);
    file_read(path, LARGEST_FILE_BYTES, content);
    return text_string(content);
}

static bool is_own_thread(uint64_t id)
{
    return id && id <= INT32_MAX && !tgkill(getpid(), (pid_t)id, 0);
}

/* Locks, condition variables and semaphores with no time limit, and pthread_join(), which waits
 * on a shared futex that holds the other thread's id. */
static bool waits_for_threads_alone(const char *system_call)
{
    enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, FIELD_COUNT };
    uint64_t fields[FIELD_COUNT];
    char *rest = (char *)system_call;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strtoumax(rest, &rest, 0);
    uint64_t operation = fields[OPERATION] & (uint32_t)FUTEX_CMD_MASK;
    return fields[NUMBER] == SYS_futex && !fields[TIMEOUT] &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           (fields[OPERATION] & FUTEX_PRIVATE_FLAG || is_own_thread(fields[VALUE]));
}

static uint64_t count_switches(const char *status)
{
    static const char field[] = "voluntary_ctxt_switches:";
    uint64_t count = 0;
    for (const char *next = status; (next = strstr(next, field));)
        count += strtoumax(next += strlen(field), NULL, 10);
    return count;
}

/* A signal handler might set the event, or wake a thread that will. */
static bool has_timer(struct text *content)
{
    struct itimerval timer;
    struct sigaction on_alarm;
    if (!getitimer(ITIMER_REAL, &timer) && timerisset(&timer.it_value) &&
        !sigaction(SIGALRM, NULL, &on_alarm) && on_alarm.sa_handler != SIG_DFL)
        return true;
    return file_read("/proc/self/timers", LARGEST_FILE_BYTES, content) && content->length;
}

static bool is_left_out(pid_t thread, struct text *content)
{
    if (guard.hooks && guard.hooks->is_driver_thread(thread))
        return true;
    /* A thread that a callback starts inherits the name of the one that delivers callbacks. */
    const char *name = read_about(thread, "comm", content);
    return thread != getpid() && !strncmp(name, "belay-", strlen("belay-")) &&
           strcmp(name, "belay-callback\n") != 0;
}

uint64_t threads_count_idle_switches(bool (*is_stuck)(pid_t thread))
{
    struct text content = {0};
    DIR *threads = has_timer(&content) ? NULL : opendir("/proc/self/task");
    uint64_t switches = threads != NULL;
    for (const struct dirent *entry; switches && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread || is_stuck(thread) || is_left_out(thread, &content))
            continue;
        bool is_idle = waits_for_threads_alone(read_about(thread, "syscall", &content));
        const char *status = read_about(thread, "status", &content);
        is_idle = is_idle || strstr(status, "State:\tZ");
        switches = is_idle ? switches + count_switches(status) : 0;
    }
    if (threads)
        closedir(threads);
    text_free(&content);
    return switches;
}
