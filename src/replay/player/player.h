/* belay-replay: an ordinary OpenCL program that makes the launch of a .launch file. `belay replay`
 * runs it as `belay run` would any other, so it works on every driver and with every option.
 *
 * A step that cannot be taken ends the process, with a message. */
#ifndef BELAY_REPLAY_PLAYER_PLAYER_H
#define BELAY_REPLAY_PLAYER_PLAYER_H

#include <CL/cl.h>

#include "launch/value.h"

enum { PLAYER_LAUNCH_FAILED = 1, PLAYER_BAD_INPUT = 2, PLAYER_CANNOT_RUN = 125 };

struct player {
    struct launch_value *value;
    struct text recipe; /* of an edited source; otherwise empty */
    cl_device_id device;
    char device_name[256];
    bool is_on_belay;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;

    /* For each block: its buffer, if any argument needs one, and where its SVM was and is. */
    cl_mem *buffers;
    uint64_t *old_addresses, *new_addresses;
    /* For each argument: its memory object or sampler, if it has one of its own. */
    void **handles;
};

/* What a launch has left. */
struct outcome {
    bool has_failed;
    uint64_t time_ns;
    struct value_block *blocks; /* one for each of the launch's; NULL unless they were asked for */
};

/* ---- main.c ---- */

_Noreturn void player_fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);
/* `action` completes "the device cannot". */
void player_check(cl_int status, const char *action);

/* ---- program.c ---- */

/* Makes the recipe in which the file at `path` replaces the source, or the header of its name. */
void player_edit_source(struct player *player, const char *path);
/* Makes the kernel. The memory must exist. */
void player_build(struct player *player);

/* ---- memory.c ---- */

void player_create_memory(struct player *player);
void player_set_arguments(struct player *player);
/* Gives the memory what it held before the launch. */
void player_write_inputs(struct player *player);
struct value_block *player_read_results(struct player *player);
void player_release_memory(struct player *player);

/* ---- changes.c ---- */

/* The descriptor on which a process that is started with PLAYER_QUIET_ARGUMENT gives its outcome.
 */
enum { PLAYER_OUTCOME_FD = 3 };
#define PLAYER_QUIET_ARGUMENT "--quiet"
void outcome_send(const struct launch_value *value, const struct outcome *outcome);
void outcome_free(const struct launch_value *value, struct outcome *outcome);

/* Says how the results and the time of an edited source differ from those of the captured one. */
void player_report_changes(const struct launch_value *value, const char *path, const char *source);

#endif
