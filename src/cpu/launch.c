/* Setting a launch up, and winding it up. */
#include "cpu/launch.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "cpu/executable.h"
#include "cpu/grouping.h"
#include "cpu/machine.h"
#include "cpu/misuses.h"
#include "cpu/monitor.h"
#include "cpu/run.h"
#include "cpu/shadow/shadow.h"
#include "cpu/variables.h"

/* Of kernels without loops: what one thread does in about the time that it takes to wake another.
 */
enum { BRIEF_ITEMS = 2048, ITEMS_PER_THREAD = 8192 };

static void bind_argument(struct launch *launch, size_t index, const struct launch_arg *arg)
{
    struct launch_object *object = &launch->objects[OBJECT_FIRST_ARG + index];
    const struct abi_object *known = &launch->code->objects[OBJECT_FIRST_ARG + index];
    enum arg_class arg_class = launch->request.kernel->args[index].arg_class;
    if (known->home == HOME_VALUES) {
        memcpy(launch->values + known->offset,
               arg_class == ARG_SAMPLER ? &arg->sampler : arg->value, known->size_bytes);
    } else if (arg_class != ARG_LOCAL) {
        object->memory = arg->memory;
        object->memory.size_bytes = arg->memory.base ? arg->memory.size_bytes : 0;
        object->entry_bytes = arg->offset_bytes;
        memcpy(object->image, arg->image, sizeof object->image);
    } else if (known->home == HOME_CALLER) {
        object->is_in_arena = true;
        object->arena_offset = launch->arena_bytes =
            ROUND_UP(launch->arena_bytes, known->alignment);
        object->memory = (struct launch_memory){.size_bytes = arg->local_bytes};
        launch->arena_bytes += ROUND_UP(arg->local_bytes + 1, ABI_OBJECT_ALIGNMENT);
    }
}

static void bind_variables(struct launch *launch)
{
    const struct abi_kernel *code = launch->code;
    for (size_t i = 0, variables = 0; i < code->object_count; i++) {
        const struct abi_object *known = &code->objects[i];
        struct launch_object *object = &launch->objects[i];
        *object = (struct launch_object){
            .name = known->name,
            .memory = {.base = known->address,
                       .size_bytes = known->home == HOME_NONE ? 0 : known->size_bytes,
                       .is_read_only = !known->is_writable},
            .is_in_arena = known->home == HOME_ARENA || known->home == HOME_PRIVATE,
            .arena_offset = known->offset + (known->home == HOME_PRIVATE ? code->arena_bytes : 0),
            .space = (enum space)known->space,
            .lane_bytes = known->home == HOME_PRIVATE ? known->lane_bytes : 0,
            .is_interleaved = known->is_interleaved,
        };
        if (object->is_in_arena || known->home == HOME_CALLER)
            launch->arena_alignment = MAX(launch->arena_alignment, known->alignment);
        if (known->home == HOME_VALUES)
            object->memory.base = launch->values + known->offset;
        if (known->home == HOME_PROGRAM)
            object->memory.base = executable_variable(launch->request.executable, variables++);
    }
}

static int compare_bases(const void *one, const void *other)
{
    uintptr_t a = (uintptr_t)((const struct launch_object *)one)->memory.base,
              b = (uintptr_t)((const struct launch_object *)other)->memory.base;
    return (a > b) - (a < b);
}

static void bind_objects(struct launch *launch, const struct launch_request *request)
{
    const struct abi_kernel *code = launch->code;
    const uint64_t *local = launch->request.local_size;
    uint64_t items = local[0] * local[1] * local[2],
             row = code->has_flat_groups ? items : local[code->lane_dim];
    uint64_t vectors = code->has_barriers ? items / row * DIVIDE_UP(row, code->width) : 1;
    launch->arena_bytes = code->arena_bytes + vectors * code->private_block_bytes;
    bind_variables(launch);
    for (unsigned i = 0; i < request->kernel->arg_count; i++)
        bind_argument(launch, i, &request->args[i]);
    struct launch_object *indirect = launch->objects + code->object_count;
    for (size_t i = 0; i < request->indirect_count; i++)
        indirect[i] = (struct launch_object){
            .name = "an SVM allocation", .memory = request->indirect[i], .space = SPACE_GLOBAL};
    if (request->indirect_count > 1)
        qsort(indirect, request->indirect_count, sizeof *indirect, compare_bases);
}

static void count_groups(struct launch *launch)
{
    launch->total_groups = 1;
    for (unsigned dim = 0; dim < 3; dim++) {
        launch->group_count[dim] =
            (launch->request.global_size[dim] - 1) / launch->request.local_size[dim] + 1;
        launch->total_groups *= launch->group_count[dim];
    }
}

static void report_lost_step(const struct launch_request *request)
{
    OWNED char *title = text_format("kernel '%s' does not run in lock-step", request->kernel->name);
    finding_report(&(struct finding){
        .kind = KIND_UNCHECKED,
        .severity = SEVERITY_WARNING,
        .title = title ? title : "a kernel does not run in lock-step",
        .detail = "it computes with a type that has no vector form, so its work-items run in turn",
        .site = request->enqueued,
        .kernel = &(struct kernel_place){.name = request->kernel->name},
    });
}

struct launch *launch_create(const struct launch_request *request, const struct abi_kernel *code)
{
    struct launch_request own = *request;
    if (code->is_regrouped)
        grouping_replace(&own, code);
    if (code->width < launch_lock_step_width())
        report_lost_step(request);
    own.args = NULL;
    own.indirect = NULL;

    size_t object_count = code->object_count + request->indirect_count;
    size_t head_bytes = sizeof(struct launch) + object_count * sizeof(struct launch_object);
    struct launch *launch =
        alloc_resize(NULL, head_bytes + ABI_OBJECT_ALIGNMENT + code->values_bytes, 1);
    if (!launch)
        return NULL;
    const uint64_t *asked = request->local_size;
    *launch = (struct launch){.request = own,
                              .code = code,
                              .asked_group_items = asked[0] * asked[1] * asked[2],
                              .object_count = object_count,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    launch->values =
        (uint8_t *)launch + head_bytes + -((uintptr_t)launch + head_bytes) % ABI_OBJECT_ALIGNMENT;
    count_groups(launch);
    bind_objects(launch, request);
    shadow_bind(launch);
    return launch;
}

void launch_save_variables(const struct launch *launch, struct text *record)
{
    for (size_t i = 0; i < launch->code->object_count; i++)
        if (launch->code->objects[i].home == HOME_PROGRAM)
            variables_save(record, launch->objects[i].memory.base,
                           launch->objects[i].memory.size_bytes);
}

unsigned launch_parallelism(const struct launch *launch)
{
    if (launch->total_groups == 1)
        return 1;
    double useful = launch->code->has_loops
                        ? (double)launch->total_groups
                        : MIN((double)launch->total_groups,
                              launch_item_count(&launch->request) / (double)ITEMS_PER_THREAD + 1);
    return (unsigned)MIN(useful, machine_get()->threads);
}

bool launch_is_brief(const struct launch *launch)
{
    return !launch->code->has_loops && launch_item_count(&launch->request) <= (double)BRIEF_ITEMS;
}

void launch_time_out(struct launch *launch)
{
    atomic_store(&launch->is_cancelled, true);
}

bool launch_finish(struct launch *launch, struct text *why)
{
    if (launch->busy_ns)
        executable_note_time(&launch->request, launch->busy_ns);
    shadow_finish(launch);
    misuses_finish(launch);
    monitor_forget(launch);
    if (launch->output.length) {
        /* Through the application's own stream, so that the two outputs keep their order. */
        fwrite(launch->output.bytes, 1, launch->output.length, stdout);
        fflush(stdout);
    }
    bool is_short_of_memory =
        launch->code->run && atomic_load(&launch->next_group) < launch->total_groups;
    if (!launch->code->run || is_short_of_memory)
        faults_add(&launch->faults, &(struct fault){.kind = KIND_STACK_OVERFLOW,
                                                    .site = launch->code->sites,
                                                    .is_fatal = true,
                                                    .count = 1});
    if (atomic_load(&launch->has_timed_out) && !faults_has(&launch->faults, KIND_KERNEL_TIMEOUT))
        faults_add(&launch->faults, &(struct fault){.kind = KIND_KERNEL_TIMEOUT,
                                                    .site = launch->code->sites,
                                                    .is_fatal = true,
                                                    .count = 1});
    bool is_sound = !launch->faults.count || faults_report(launch, why);
    if (is_sound && launch->faults.has_lost_failure)
        text_printf(why, "kernel '%s' had a fault, and there was no memory to describe it",
                    launch->request.kernel->name);
    return is_sound && !is_short_of_memory && !launch->faults.has_lost_failure;
}

void launch_destroy(struct launch *launch)
{
    if (!launch)
        return;
    monitor_forget(launch);
    shadow_close(launch);
    ARRAY_FREE(&launch->faults);
    text_free(&launch->output);
    free(launch);
}
