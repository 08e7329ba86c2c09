/* What a process was doing in a vendor's driver, kept where `belay run` can read it after a crash.
 * The process writes it and may have trampled it, so a reader trusts no count and no string. */
#ifndef BELAY_REPORT_BLACKBOX_H
#define BELAY_REPORT_BLACKBOX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    BLACKBOX_FRAMES = 16,
    BLACKBOX_THREADS = 64,
    BLACKBOX_RECENT_CALLS = 8,
    BLACKBOX_COMMANDS = 64,
    BLACKBOX_FILES = 512,
    BLACKBOX_PATH_BYTES = 512,
};

/* A call or a command. */
struct blackbox_entry {
    uint64_t order; /* 0: unused */
    pid_t thread;
    int32_t status;
    bool is_blocking; /* it waits for commands, and a driver may run those on its thread */
    uint64_t repeats;
    char name[96];
    uint32_t frame_count;
    void *frames[BLACKBOX_FRAMES];
};

struct blackbox_file {
    uintptr_t bias, start, end;
    bool is_drivers; /* it was loaded while the driver ran */
    char path[BLACKBOX_PATH_BYTES];
};

enum blackbox_state { BLACKBOX_UNTRACED, BLACKBOX_WANTS_TRACER, BLACKBOX_TRACED, BLACKBOX_CLOSED };

struct blackbox {
    _Atomic pid_t pid; /* 0: free */
    _Atomic enum blackbox_state state;
    bool has_aborted; /* for --on-fault=abort, which is no crash */
    bool is_reported;
    uint64_t call_count, unlisted_commands;
    uint32_t file_count;
    struct blackbox_entry calls[BLACKBOX_THREADS]; /* in progress */
    struct blackbox_entry recent_calls[BLACKBOX_RECENT_CALLS];
    struct blackbox_entry commands[BLACKBOX_COMMANDS]; /* not known to have finished */
    struct blackbox_file files[BLACKBOX_FILES];
};

#endif
