#include "guard/api/portability.h"

#include <inttypes.h>

#include "base/box.h"
#include "guard/draft.h"
#include "guard/objects/query.h"
#include "guard/order/command.h"
#include "guard/vendor/build.h"

/* ---- Limits ---- */

enum bound {
    BOUND_ITEMS,
    BOUND_DEPTH,
    BOUND_LOCAL,
    BOUND_CONSTANT_ARG,
    BOUND_CONSTANT_VARIABLES,
    BOUND_CONSTANT_ARGS,
    BOUND_PRIVATE,
};

static const struct {
    uint64_t common; /* the most that all common GPUs allow */
    cl_uint queries[2];
    const char *excess, *unit, *elsewhere, *hint;
} limits[] = {
    [BOUND_ITEMS] = {256,
                     {CL_KERNEL_WORK_GROUP_SIZE, CL_DEVICE_MAX_WORK_GROUP_SIZE},
                     "larger work-groups",
                     "work-items in a group",
                     "many GPUs allow 256, and NVIDIA's 1024",
                     "ask for CL_KERNEL_WORK_GROUP_SIZE, and keep the local size within it"},
    [BOUND_DEPTH] = {64,
                     {CL_DEVICE_MAX_WORK_ITEM_SIZES},
                     "deeper work-groups",
                     "work-items along dimension 2 of a group",
                     "NVIDIA's GPUs allow 64",
                     "ask for CL_DEVICE_MAX_WORK_ITEM_SIZES, or use dimension 0 for the long side"},
    [BOUND_LOCAL] = {32 << 10,
                     {CL_DEVICE_LOCAL_MEM_SIZE},
                     "more local memory",
                     "bytes of local memory, in variables and arguments",
                     "OpenCL promises 32768, and NVIDIA's GPUs have 49152",
                     "ask for CL_DEVICE_LOCAL_MEM_SIZE, and size the arrays to fit"},
    [BOUND_CONSTANT_ARG] = {64 << 10,
                            {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
                            "a larger constant buffer",
                            "bytes in one constant argument",
                            "OpenCL promises 65536, which is what NVIDIA's GPUs have",
                            "declare the argument 'global const' instead"},
    [BOUND_CONSTANT_VARIABLES] = {64 << 10,
                                  {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
                                  "more constant data",
                                  "bytes of constant variables",
                                  "OpenCL promises 65536, which is what NVIDIA's GPUs have",
                                  "pass large tables in a 'global const' buffer"},
    [BOUND_CONSTANT_ARGS] = {8,
                             {CL_DEVICE_MAX_CONSTANT_ARGS},
                             "more constant arguments",
                             "constant arguments",
                             "OpenCL promises 8, and NVIDIA's GPUs allow 9",
                             "declare some of them 'global const' instead"},
    [BOUND_PRIVATE] = {128 << 10,
                       {0},
                       "more private memory",
                       "bytes of private arrays and structs in each work-item",
                       "GPUs allow from about 131072 to 524288, and no query tells",
                       "give each work-item a part of a global buffer instead"},
};

/* The most that the program has been told, by any device. */
static uint64_t told[COUNT(limits)];

void portability_note_answer(cl_uint query, const void *value, size_t capacity)
{
    if (!value || !guard_is_checking(KIND_PORTABILITY))
        return;
    for (enum bound limit = 0; limit < COUNT(limits); limit++) {
        size_t offset = limit == BOUND_DEPTH ? 2 * sizeof(size_t) : 0;
        size_t size_bytes = limit == BOUND_CONSTANT_ARGS ? sizeof(cl_uint) : sizeof(cl_ulong);
        uint64_t answer = 0;
        if ((query == limits[limit].queries[0] || query == limits[limit].queries[1]) &&
            offset + size_bytes <= capacity)
            memcpy(&answer, (const char *)value + offset, size_bytes);
        told[limit] = MAX(told[limit], answer);
    }
}

struct launch_check {
    const struct guarded_kernel *kernel;
    const struct kernel_info *info; /* NULL if Belay cannot read the program */
};

/* `argument` is the name of the one at fault, or NULL. */
static void check_limit(const struct launch_check *launch, enum bound limit, uint64_t amount,
                        const char *argument)
{
    if (amount <= MAX(limits[limit].common, told[limit]))
        return;
    struct draft *draft = draft_open(KIND_PORTABILITY, SEVERITY_WARNING, callsite_current(),
                                     "kernel '%s' has %s than common GPUs allow",
                                     kernel_name_of(launch->kernel), limits[limit].excess);
    if (argument)
        draft_add(draft, "'%s' has %" PRIu64 " %s", argument, amount, limits[limit].unit);
    else
        draft_add(draft, "it has %" PRIu64 " %s", amount, limits[limit].unit);
    draft_add(draft, "; %s", limits[limit].elsewhere);
    draft_hint(draft, "%s", limits[limit].hint);
    draft_label(draft, "enqueued");
    draft_name_kernel(draft, launch->kernel->name, launch->info ? launch->info->line : 0);
}

static void check_memory(const struct launch_check *launch)
{
    const struct kernel_info *info = launch->info;
    unsigned constant_count = 0;
    for (unsigned i = 0; i < info->arg_count; i++) {
        const struct record *object = launch->kernel->args[i].object;
        if (info->args[i].arg_class != ARG_CONSTANT)
            continue;
        constant_count++;
        if (object && object->type == OBJECT_MEM)
            check_limit(launch, BOUND_CONSTANT_ARG,
                        ((const struct guarded_mem *)object)->size_bytes, info->args[i].name);
    }
    check_limit(launch, BOUND_CONSTANT_ARGS, constant_count, NULL);
    check_limit(launch, BOUND_CONSTANT_VARIABLES, info->constant_bytes, NULL);
    check_limit(launch, BOUND_PRIVATE, info->private_bytes, NULL);
}

void portability_check_launch(struct call *call, struct guarded_kernel *kernel, cl_uint work_dim,
                              const size_t *local)
{
    if (!guard_is_checking(KIND_PORTABILITY))
        return;
    cl_device_id device = call->command->queue->device;
    cl_ulong local_bytes = 0;
    WITHOUT_LOCK(call)
        local_bytes = QUERY(cl_ulong, 0, call->route->driver->clGetKernelWorkGroupInfo,
                            kernel->object.handle, device, CL_KERNEL_LOCAL_MEM_SIZE);
    struct launch_check launch = {kernel, build_find_info(call, kernel)};
    uint64_t sizes[3] = {1, 1, 1};
    if (launch.info && launch.info->required_local_size[0])
        memcpy(sizes, launch.info->required_local_size, sizeof sizes);
    for (unsigned i = 0; local && i < MIN(work_dim, 3U); i++)
        sizes[i] = word_at(local, i);
    check_limit(&launch, BOUND_ITEMS,
                saturating_multiply(saturating_multiply(sizes[0], sizes[1]), sizes[2]), NULL);
    check_limit(&launch, BOUND_DEPTH, sizes[2], NULL);
    check_limit(&launch, BOUND_LOCAL, MAX(local_bytes, launch.info ? launch.info->local_bytes : 0),
                NULL);
    if (launch.info)
        check_memory(&launch);
}

/* ---- Times ---- */

void portability_note_watch(struct guarded_event *event)
{
    if (event->command)
        event->command->may_outlast_call = false;
}

/* It goes by what the host has waited for, and not by the driver's answer, which depends on timing.
 */
void portability_check_timing(const struct guarded_event *event)
{
    const struct guarded_command *command = event->command;
    if (!guard_is_checking(KIND_PORTABILITY) || guard.may_miss_order || !command ||
        !command->queue || !command->queue->has_profiling || command->queue->is_profiling_hidden)
        return;
    bool is_early_write =
        command->may_outlast_call && command->number > command->queue->awaited_through;
    if (command->is_retired && !is_early_write)
        return;
    char name[COMMAND_NAME_BYTES];
    struct draft *draft =
        draft_open(KIND_PORTABILITY, SEVERITY_WARNING, callsite_current(),
                   "the times of %s are asked for before anything has waited for it",
                   command_name(command, name));
    if (is_early_write)
        draft_add(draft, "a GPU's driver may return from a blocking write once it has copied the "
                         "source, with the event still pending; ");
    draft_add(draft, "until the event is complete, the answer is CL_PROFILING_INFO_NOT_AVAILABLE");
    draft_hint(draft, "call clWaitForEvents or clFinish first");
    draft_relate(draft, command->site, "enqueued");
}
