/* Usage: belay-replay [--quiet] FILE.launch [FILE.cl] */
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "launch/file.h"
#include "replay/player/player.h"
#include "report/render.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64, MOST_TIMED_RUNS = 20 };
static const uint64_t most_timing_ns = 1000000000;

void player_fail(int status, const char *format, ...)
{
    OWNED struct text message = {0};
    TEXT_PRINT_ARGUMENTS(&message, format);
    fprintf(stderr, "%s%s\n", render_prefix(SEVERITY_ERROR), text_string(&message));
    /* Past the exit handlers, which would report the objects of this program as leaks. */
    _exit(status);
}

void player_check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        player_fail(PLAYER_CANNOT_RUN, "the device cannot %s: error %d", action, status);
}

static void run_out_of_memory(void)
{
    fputs("belay: error: out of memory\n", stderr);
    _exit(PLAYER_CANNOT_RUN);
}

/* The device that the launch was captured on comes first, and Belay's own last. */
static void offer_devices(struct player *player, cl_platform_id platform, int *best_rank)
{
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    char platform_name[256] = "", name[sizeof player->device_name];
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count))
        return;
    for (cl_uint i = 0; i < MIN(count, (cl_uint)MOST_DEVICES); i++) {
        if (clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL))
            *name = '\0';
        bool is_belay = !strcmp(platform_name, "Belay");
        int rank = is_belay ? 1 : !strcmp(name, player->value->device) ? 3 : 2;
        if (rank <= *best_rank)
            continue;
        *best_rank = rank;
        player->device = devices[i];
        player->is_on_belay = is_belay;
        memcpy(player->device_name, name, sizeof name);
    }
}

static void open_device(struct player *player)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    int best_rank = 0;
    if (!clGetPlatformIDs(MOST_PLATFORMS, platforms, &count))
        for (cl_uint i = 0; i < MIN(count, (cl_uint)MOST_PLATFORMS); i++)
            offer_devices(player, platforms[i], &best_rank);
    if (!best_rank)
        player_fail(PLAYER_CANNOT_RUN, "there is no OpenCL device; see 'belay doctor'");
    cl_int status;
    player->context = clCreateContext(NULL, 1, &player->device, NULL, NULL, &status);
    player_check(status, "make a context");
    player->queue =
        clCreateCommandQueue(player->context, player->device, CL_QUEUE_PROFILING_ENABLE, &status);
    player_check(status, "make a queue");
}

static uint64_t time_of(cl_event event)
{
    cl_ulong start_ns = 0, end_ns = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
    return end_ns - MIN(start_ns, end_ns);
}

static struct outcome launch(struct player *player)
{
    const struct launch_value *value = player->value;
    player_write_inputs(player);
    cl_event event;
    player_check(clEnqueueNDRangeKernel(player->queue, player->kernel, value->work_dim,
                                        value->global_offset, value->global_size,
                                        value->local_size[0] ? value->local_size : NULL, 0, NULL,
                                        &event),
                 "launch the kernel over its range");
    struct outcome outcome = {.has_failed = clWaitForEvents(1, &event) != CL_SUCCESS};
    if (!outcome.has_failed)
        outcome.time_ns = time_of(event);
    clReleaseEvent(event);
    return outcome;
}

/* The results of the first run, and the time of the quickest. */
static void measure(struct player *player)
{
    struct outcome outcome = launch(player);
    outcome.blocks = player_read_results(player);
    uint64_t deadline_ns = clock_now_ns() + most_timing_ns;
    for (unsigned i = 0; !outcome.has_failed && i < MOST_TIMED_RUNS && clock_now_ns() < deadline_ns;
         i++) {
        struct outcome again = launch(player);
        outcome.time_ns = again.has_failed ? outcome.time_ns : MIN(outcome.time_ns, again.time_ns);
    }
    outcome_send(player->value, &outcome);
    outcome_free(player->value, &outcome);
}

static bool play(struct player *player)
{
    struct outcome outcome = launch(player);
    OWNED struct text words = {0};
    const char *name = player->value->kernel->name;
    text_puts(&words, "belay: kernel '");
    text_escape(&words, ESCAPE_NAME, name, strlen(name));
    if (outcome.has_failed)
        text_printf(&words, "' failed on %s\n", player->device_name);
    else
        text_printf(&words, "' ran on %s in %.3f ms\n", player->device_name,
                    (double)outcome.time_ns / 1e6);
    fputs(text_string(&words), stderr);
    return !outcome.has_failed;
}

int main(int argc, char **argv)
{
    alloc_on_failure(run_out_of_memory);
    bool is_quiet = argc > 1 && !strcmp(argv[1], PLAYER_QUIET_ARGUMENT);
    if (argc < 2 + is_quiet)
        player_fail(PLAYER_BAD_INPUT, "this program is for 'belay replay' to run");
    const char *path = argv[1 + is_quiet], *source = argv[2 + is_quiet];
    OWNED struct text problem = {0};
    struct player player = {.value = launch_file_read(path, &problem)};
    if (!player.value)
        player_fail(PLAYER_BAD_INPUT, "cannot replay '%s': %s", path, text_string(&problem));
    if (source)
        player_edit_source(&player, source);
    open_device(&player);
    player_create_memory(&player);
    player_build(&player);
    player_set_arguments(&player);
    bool is_sound = true;
    if (is_quiet)
        measure(&player);
    else
        is_sound = play(&player);
    clReleaseKernel(player.kernel);
    player_release_memory(&player);
    clReleaseCommandQueue(player.queue);
    clReleaseContext(player.context);
    if (source && !is_quiet)
        player_report_changes(player.value, path, source);
    text_free(&player.recipe);
    value_destroy(player.value);
    return is_sound ? 0 : PLAYER_LAUNCH_FAILED;
}
