/* Trying a driver in a child process, so that whatever it does, the doctor lives to tell. */
#ifndef BELAY_CLI_DOCTOR_PROBE_H
#define BELAY_CLI_DOCTOR_PROBE_H

#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>

#include <CL/cl_icd.h>

#include "cli/doctor/diagnosis.h"

enum probe_depth { PROBE_LOAD_ONLY, PROBE_DESCRIBE, PROBE_DRIVER, PROBE_LOADER };

struct probe_request {
    const char *library;
    const char *preload; /* loaded first, as a program's own libraries are; may be NULL */
    enum probe_depth depth;
    unsigned timeout_s; /* of each step */
};

enum probe_step { STEP_LOAD, STEP_LIST, STEP_CONTEXT, STEP_BUILD, STEP_RUN, STEP_CHECK, STEP_EXIT };
enum probe_outcome { PROBE_PASSED, PROBE_FAILED, PROBE_CRASHED, PROBE_EXITED, PROBE_HUNG };

enum { PROBE_MOST_DEVICES = 64, PROBE_MOST_FRAMES = 32, PROBE_NAME_BYTES = 256 };
enum { PROBE_DESCRIPTION_BYTES = 32 << 10 };

/* In memory that both processes share. The child's strings are ended by the parent. */
struct probe {
    enum probe_outcome outcome;
    int status; /* the signal or the exit status */
    enum probe_step step;
    atomic_uint steps_taken;
    bool is_finished;
    char error[2048];
    char path[PATH_MAX]; /* of the library */
    unsigned platform_count, device_count;
    char devices[PROBE_MOST_DEVICES][PROBE_NAME_BYTES];             /* those that passed */
    char device[PROBE_NAME_BYTES];                                  /* the one being tried */
    uint64_t replaced_signals;                                      /* bit N - 1 is signal N */
    void *frames[PROBE_MOST_FRAMES];                                /* at a crash or a hang */
    char descriptions[PROBE_MOST_DEVICES][PROBE_DESCRIPTION_BYTES]; /* for PROBE_DESCRIBE */
    char maps[1 << 20]; /* /proc/self/maps, when last seen */
};

const struct probe *probe_run(const struct probe_request *request);

/* The libraries that the child had and the doctor has not. */
string_list probe_loaded_libraries(const struct probe *probe);
/* The innermost of those on the stack at a crash or a hang, or NULL. */
const char *probe_blamed_library(const struct probe *probe);

/* For the child: notes the signal handlers and libraries so far, and starts a step's time limit. */
void probe_begin_step(struct probe *probe, enum probe_step step);

/* The child's work. It stops at the first failure, and describes it in the probe's `error`. */
void exercise(const struct probe_request *request, struct probe *probe);
/* Its work on each device for PROBE_DESCRIBE. */
void describe_device(struct probe *probe, cl_api_clGetDeviceInfo get_info, cl_device_id device);

#endif
