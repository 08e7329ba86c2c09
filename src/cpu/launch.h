/* Running kernels: machine code for a program, and one launch of it. It knows nothing of queues,
 * and starts no workers: whoever has a thread to spare calls launch_work(). */
#ifndef BELAY_CPU_LAUNCH_H
#define BELAY_CPU_LAUNCH_H

#include "program/abi.h"
#include "program/program.h"
#include "report/finding.h"

/* A program's machine code, made on demand, and its program-scope variables. Thread-safe. It
 * borrows the program, and must outlive its launches. */
struct executable;
struct executable *executable_create(const struct program *program);
void executable_destroy(struct executable *executable);
/* Says that a kernel may soon be launched, so that an idle core can start on its code. */
void executable_expect(struct executable *executable, const struct kernel_info *kernel);

/* The size of a kernel's sub-groups. Only the last of a work-group may be smaller. */
unsigned launch_sub_group_width(const struct kernel_info *kernel);

/* Makes that another device's, in a process that has not launched anything yet. False if kernels
 * cannot run with it. */
bool launch_set_sub_group_width(unsigned width);

/* Likewise, and has that many work-items take each step together in every kernel, as a GPU's warp
 * does. `width` is a power of two from 4 to ABI_MAX_LANES. */
void launch_set_lock_step(unsigned width);
/* That width, or 0. */
unsigned launch_lock_step_width(void);

/* Memory that a kernel may touch. */
struct launch_memory {
    void *base; /* NULL for a null argument */
    uint64_t size_bytes;
    bool is_read_only;
    const struct callsite *created; /* may be NULL */
    bool is_fine_grained;           /* so the host may write it while a kernel runs */
    bool is_write_only;
};

/* Which members count follows from the argument's class. */
struct launch_arg {
    const void *value;                 /* ARG_VALUE */
    struct launch_memory memory;       /* ARG_GLOBAL, ARG_CONSTANT, ARG_IMAGE */
    uint64_t offset_bytes;             /* of an SVM pointer within `memory` */
    uint64_t local_bytes;              /* ARG_LOCAL */
    uint64_t image[IMAGE_FIELD_COUNT]; /* ARG_IMAGE */
    uint32_t sampler;                  /* ARG_SAMPLER: enum sampler_bits */
};

/* The caller has validated it, and the number of work-items fits in 64 bits.
 * Unused dimensions have sizes of 1 and an offset of 0. */
struct launch_request {
    struct executable *executable;
    const struct kernel_info *kernel; /* one of the program's own */
    const struct launch_arg *args;
    /* What it may reach through pointers stored in memory, besides its arguments: SVM. */
    const struct launch_memory *indirect;
    size_t indirect_count;
    unsigned work_dim;
    uint64_t global_offset[3], global_size[3]; /* no size is 0 */
    uint64_t local_size[3];                    /* all 0 to leave the choice to the device */
    const struct callsite *enqueued;
    struct finding_listener *listener; /* for its findings; may be NULL */
};

static inline double launch_item_count(const struct launch_request *request)
{
    const uint64_t *size = request->global_size;
    return (double)size[0] * (double)size[1] * (double)size[2];
}

struct launch;

/* Copies a request for which executable_choose() has given code. The memory must live until
 * launch_finish(). NULL when memory runs out. */
struct launch *launch_create(const struct launch_request *request, const struct abi_kernel *code);

/* Appends what the program-scope variables hold now, as CONTAINER_VARIABLE fields. */
void launch_save_variables(const struct launch *launch, struct text *record);

/* How many threads can usefully work on it at once: 1 for a launch that is known to be tiny. */
unsigned launch_parallelism(const struct launch *launch);

/* Whether it is known to end within some 20 microseconds on one thread, so that running it at once
 * costs less than handing it over. */
bool launch_is_brief(const struct launch *launch);

/* Runs work-groups until none is left to start. Any number of threads may call it at once, the
 * application's too: kernels run on a stack of their own, and the floating-point state is restored.
 * The launch has ended when every call has returned. */
void launch_work(struct launch *launch);

/* Stops the work soon, and has launch_finish() report a timeout. Any thread may call it while the
 * launch exists. Kernels can be stopped inside a loop only if --kernel-timeout is set. */
void launch_time_out(struct launch *launch);

/* Once, after the work: writes printf output and reports faults. False if the command must fail,
 * with one line for the context's callback in `why`. It heeds --on-fault. */
bool launch_finish(struct launch *launch, struct text *why);

void launch_destroy(struct launch *launch);

#endif
