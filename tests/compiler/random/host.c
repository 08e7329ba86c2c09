#include "host.h"

#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <string.h>
#include <ucontext.h>

#include "base/spawn.h"
#include "support/scratch.h"

enum { STACK_BYTES = 256 << 10, SAMPLER_EDGE = 0x12, SAMPLER_BORDER = 0x14 };

/* A work-item is a coroutine, which gives way at each barrier. */
static struct fibre {
    struct host_item item;
    ucontext_t context;
    bool is_done;
} fibres[MAX_GROUP_ITEMS], *current;

static ucontext_t scheduler;

static struct {
    void (*entry)(void *const *pointers, uint32_t argument, const struct host_image *picture,
                  const struct host_image *volume, const struct host_image *layers,
                  const struct host_image *canvas, uintptr_t sampler);
    void *pointers[GIVEN + 1];
    struct host_image images[CANVAS - PICTURE + 1];
    const struct plan *plan;
} launch;

const struct host_item *host_current_item(void)
{
    return &current->item;
}

void host_barrier(void)
{
    swapcontext(&current->context, &scheduler);
}

static void run_item(void)
{
    const struct host_image *images = launch.images;
    launch.entry(launch.pointers, launch.plan->argument, images, images + 1, images + 2, images + 3,
                 launch.plan->flags & SAMPLES_BORDER ? SAMPLER_BORDER : SAMPLER_EDGE);
    current->is_done = true;
}

static void start_fibre(size_t index, const struct host_item *group)
{
    static _Alignas(64) char stacks[MAX_GROUP_ITEMS][STACK_BYTES];
    struct fibre *fibre = &fibres[index];
    fibre->item = *group;
    fibre->is_done = false;
    for (size_t dim = 0, rest = index; dim < 3; rest /= group->local_size[dim++])
        fibre->item.local_id[dim] = rest % group->local_size[dim];
    getcontext(&fibre->context);
    fibre->context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
    fibre->context.uc_link = &scheduler;
    makecontext(&fibre->context, run_item, 0);
}

static void run_group(const struct host_item *group)
{
    size_t items = group->local_size[0] * group->local_size[1] * group->local_size[2];
    if (items > MAX_GROUP_ITEMS)
        errx(EXIT_FAILURE, "a work-group has more than %d work-items", MAX_GROUP_ITEMS);
    for (size_t i = 0; i < items; i++)
        start_fibre(i, group);
    for (size_t done = 0; done < items;) {
        for (current = fibres; current < fibres + items; current++) {
            swapcontext(&scheduler, &current->context);
            done += current->is_done;
        }
        if (done && done < items)
            errx(EXIT_FAILURE, "some work-items of k%" PRIu64 " miss a barrier", launch.plan->seed);
    }
}

static void run_range(const struct plan *plan)
{
    struct host_item group = {0};
    size_t groups[3];
    for (size_t dim = 0; dim < 3; dim++) {
        group.offset[dim] = plan->offset[dim];
        group.global_size[dim] = MAX(plan->global[dim], 1);
        group.enqueued_size[dim] = MAX(plan->local[dim], 1);
        groups[dim] = (group.global_size[dim] - 1) / group.enqueued_size[dim] + 1;
    }
    for (size_t i = 0; i < groups[0] * groups[1] * groups[2]; i++) {
        for (size_t dim = 0, rest = i; dim < 3; rest /= groups[dim++]) {
            size_t size = group.enqueued_size[dim];
            group.group[dim] = rest % groups[dim];
            group.local_size[dim] = MIN(size, group.global_size[dim] - group.group[dim] * size);
        }
        run_group(&group);
    }
}

static void run_kernel(void *library, const struct plan *plan, struct memory *memory)
{
    static _Alignas(128) uint64_t spare[MAX_GROUP_ITEMS];
    char name[32];
    snprintf(name, sizeof name, "enter_k%" PRIu64, plan->seed);
    *(void **)&launch.entry = dlsym(library, name);
    launch.plan = plan;
    plan_fill(memory);
    launch.pointers[INPUT] = launch.pointers[FACTORS] = launch.pointers[GIVEN] =
        (void *)plan_input();
    launch.pointers[SPARE] = spare;
    for (enum parameter i = FRONT; i <= VIEW; i++)
        launch.pointers[i] = memory->regions + plan_region(plan_owner(plan, i)).offset_bytes;
    for (enum parameter i = PICTURE; i <= CANVAS; i++)
        launch.images[i - PICTURE] = plan_image(plan, i);
    launch.images[CANVAS - PICTURE].texels = memory->canvas;
    run_range(plan);
}

/* C cannot call a kernel, whose calling convention is its own, but it can call this. */
static void add_entry(struct text *source, const struct plan *plan)
{
    text_printf(source,
                "\nvoid enter_k%" PRIu64 "(const ulong *p, uint a, image2d_t picture, image3d_t "
                "volume, image2d_array_t layers, write_only image2d_t canvas, sampler_t sampler) "
                "{ k%" PRIu64 "(",
                plan->seed, plan->seed);
    for (int i = 0; i <= SPARE; i++)
        text_printf(source, "(%s void *)p[%d], ",
                    i == FACTORS ? "constant"
                    : i == SPARE ? "local"
                                 : "global",
                    i);
    text_printf(source, "a, *(global record *)p[%d]%s); }\n", GIVEN,
                plan->flags & WITH_IMAGES ? ", picture, volume, layers, canvas, sampler" : "");
}

/* The library finds its built-in functions in this program. */
static void *build(const char *source)
{
    static const char *const command[] = {BELAY_CLANG,    "-cl-std=CL2.0",
                                          "-O0",          "-w",
                                          "-fwrapv",      "-fPIC",
                                          "-shared",      "-nostdlib",
                                          "-fuse-ld=lld", "-Wl,--threads=1",
                                          "-o",           "host.so",
                                          "host.cl",      NULL};
    struct text whole = {0};
    text_puts(&whole, source);
    for (struct plan plan; plan_read(&source, &plan);)
        add_entry(&whole, &plan);
    scratch_write("host.cl", text_string(&whole));
    text_free(&whole);
    const int fds[] = {-1, STDOUT_FILENO, STDERR_FILENO};
    pid_t clang = spawn_start(&(struct spawn_request){
        .argv = command, .envp = (const char *const *)environ, .fds = fds, .fd_count = COUNT(fds)});
    if (clang < 0)
        err(EXIT_FAILURE, "cannot start %s", command[0]);
    if (spawn_wait(clang))
        errx(EXIT_FAILURE, "the source does not build for the host");
    void *library = dlopen("./host.so", RTLD_NOW);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    return library;
}

void host_run(const char *source, struct memory *memories)
{
    void *library = build(source);
    for (struct plan plan; plan_read(&source, &plan);)
        run_kernel(library, &plan, memories++);
    launch.plan = NULL;
}
