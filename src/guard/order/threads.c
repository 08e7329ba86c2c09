#include "guard/order/threads.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/thread.h"

enum { LARGEST_FILE_BYTES = 65536 };

static const char *read_about(pid_t thread, const char *name, struct text *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    text_free(content);
    file_read(path, LARGEST_FILE_BYTES, content);
    return text_string(content);
}

enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, FIELD_COUNT };

/* The system call that the thread sleeps in. False if it is running. */
static bool read_system_call(pid_t thread, uint64_t fields[FIELD_COUNT], struct text *content)
{
    char *rest = (char *)read_about(thread, "syscall", content);
    bool is_asleep = isdigit((unsigned char)*rest);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strtoumax(rest, &rest, 0);
    return is_asleep;
}

bool threads_is_asleep(pid_t thread)
{
    OWNED struct text content = {0};
    return strstr(read_about(thread, "status", &content), "State:\tS");
}

bool threads_is_alone(void)
{
    if (guard.running_callback_count > callback_depth)
        return false;
    CANCEL_DEFER_IN_SCOPE();
    OWNED struct text content = {0};
    DIR *threads = opendir("/proc/self/task");
    bool is_alone = threads;
    for (const struct dirent *entry; is_alone && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread || thread == gettid() || thread_is_own(thread))
            continue;
        /* One of Belay's that is starting or ending is known only by its name. */
        const char *name = read_about(thread, "comm", &content);
        is_alone = !*name || text_has_prefix(name, "belay-");
    }
    if (threads)
        closedir(threads);
    return is_alone;
}

/* No other process can wake a futex there. */
static bool is_in_private_memory(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL, *rest;
    size_t capacity = 0;
    bool is_private = false;
    while (maps && getline(&line, &capacity, maps) > 0) {
        uintptr_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        if (address < end) {
            is_private = start <= address && rest[strlen(" rwx")] == 'p';
            break;
        }
    }
    free(line);
    if (maps)
        fclose(maps);
    return is_private;
}

/* Locks, condition variables and semaphores with no time limit, and pthread_join(), whose futex
 * is not marked private. */
static bool waits_for_threads_alone(const uint64_t fields[FIELD_COUNT])
{
    uint64_t operation = fields[OPERATION] & (uint32_t)FUTEX_CMD_MASK;
    return fields[NUMBER] == SYS_futex && !fields[TIMEOUT] &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           (fields[OPERATION] & FUTEX_PRIVATE_FLAG || is_in_private_memory(fields[ADDRESS]));
}

static uint64_t count_switches(const char *status)
{
    static const char field[] = "voluntary_ctxt_switches:";
    uint64_t count = 0;
    for (const char *next = status; (next = strstr(next, field));)
        count += strtoumax(next += strlen(field), NULL, 10);
    return count;
}

/* A driver's threads may wake now and then with nothing to do. But they may also belong to a pool
 * that runs the application's tasks too, so they count unless they wait as a driver's do. */
static bool is_resting_in_driver(pid_t thread, const uint64_t fields[FIELD_COUNT])
{
    bool is_polling = fields[NUMBER] == SYS_ppoll || fields[NUMBER] == SYS_ioctl;
#ifdef SYS_poll
    is_polling = is_polling || fields[NUMBER] == SYS_poll;
#endif
    return (is_polling || fields[NUMBER] == SYS_futex) && guard.hooks &&
           guard.hooks->is_driver_thread(thread);
}

int threads_find_handled_signal(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (!signal_is_crash(number) && !sigaction(number, NULL, &action) &&
            signal_has_handler(&action))
            return number;
    }
    return 0;
}

uint64_t threads_count_idle_switches(bool (*is_stuck)(pid_t thread))
{
    OWNED struct text content = {0};
    DIR *threads = opendir("/proc/self/task");
    uint64_t switches = threads != NULL;
    for (const struct dirent *entry; switches && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        uint64_t fields[FIELD_COUNT];
        if (!thread || is_stuck(thread) || thread_is_own(thread))
            continue;
        bool is_asleep = read_system_call(thread, fields, &content);
        if (is_asleep && is_resting_in_driver(thread, fields))
            continue;
        bool is_idle = is_asleep && waits_for_threads_alone(fields);
        const char *status = read_about(thread, "status", &content);
        is_idle = is_idle || strstr(status, "State:\tZ");
        switches = is_idle ? switches + count_switches(status) : 0;
    }
    if (threads)
        closedir(threads);
    return switches;
}
