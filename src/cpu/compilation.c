#include "cpu/compilation.h"

#include <pthread.h>
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/thread.h"
#include "cpu/cores.h"
#include "cpu/machine.h"
#include "cpu/pool.h"

enum {
    MEMORY_PER_COMPILATION_BYTES = 1 << 30,
    /* Libraries launch a kernel as soon as they have made it, and a guess would be wasted. */
    GUESS_DELAY_NS = 10 * 1000 * 1000,
};

enum stage { STAGE_QUEUED, STAGE_RUNNING, STAGE_COMPILED, STAGE_ENDED };

struct compilation {
    struct link link;
    struct native_order order;
    compilation_callback *on_end;
    void *data;
    enum urgency urgency;
    enum stage stage;
    unsigned holds; /* one until it ends, and one for each thread that works on it */
    uint64_t start_ns;
    atomic_bool is_abandoned;
    struct native_file file; /* once it is compiled */
};

static struct link queued[] = {LIST_EMPTY(queued[0]), LIST_EMPTY(queued[1]), LIST_EMPTY(queued[2])};
static struct link running = LIST_EMPTY(running), compiled = LIST_EMPTY(compiled);
static atomic_bool needs_help;

unsigned compilations_limit(void)
{
    const struct machine *machine = machine_get();
    uint64_t affordable = machine->memory_bytes / MEMORY_PER_COMPILATION_BYTES;
    return (unsigned)MAX(MIN(machine->threads, affordable), 1);
}

static void move_to(struct compilation *compilation, enum stage stage)
{
    struct link *const lists[] = {&queued[compilation->urgency], &running, &compiled};
    list_remove(&compilation->link);
    compilation->stage = stage;
    if (stage != STAGE_ENDED)
        list_insert(lists[stage], &compilation->link);
}

static void drop(struct compilation *compilation)
{
    if (--compilation->holds)
        return;
    native_order_close(&compilation->order);
    text_free(&compilation->file.bytes);
    free(compilation);
}

/* What is awaited does not queue behind the rest, which leaves a core to the kernels. */
static bool has_room_for(enum urgency urgency)
{
    unsigned limit = compilations_limit(), all = 0, equals = 0;
    LIST_FOR_EACH(other, &running, struct compilation, link) {
        all++;
        equals += other->urgency == urgency;
    }
    return urgency == URGENCY_AWAITED ? equals < limit : all < limit && equals < MAX(limit - 1, 1);
}

static void begin(struct compilation *compilation)
{
    move_to(compilation, STAGE_RUNNING);
    compilation->start_ns = clock_now_ns();
    compilation->holds++;
}

static void *run(void *data);

/* Gives one that is awaited and has room, but for which no thread could be started. */
static struct compilation *start_threads(void)
{
    for (int urgency = URGENCY_AWAITED; urgency >= URGENCY_GUESS; urgency--)
        LIST_FOR_EACH(next, &queued[urgency], struct compilation, link) {
            if (!has_room_for(next->urgency))
                break;
            if (!thread_start("belay-compiler", 0, run, next)) {
                needs_help |= urgency == URGENCY_AWAITED;
                return urgency == URGENCY_AWAITED ? next : NULL;
            }
            begin(next);
        }
    return NULL;
}

/* Takes `native`, and one of the caller's holds. Of two threads, the first to get here counts. */
static void end(struct compilation *compilation, struct native *native, const struct text *log)
{
    pool_lock();
    if (compilation->stage != STAGE_ENDED) {
        move_to(compilation, STAGE_ENDED);
        compilation->holds--;
        if (compilation->on_end(compilation->data, native, log))
            native = NULL;
    }
    drop(compilation);
    start_threads();
    pool_unlock();
    native_destroy(native);
}

static void load(struct compilation *compilation)
{
    OWNED struct text log = {0};
    end(compilation, native_load(&compilation->order, &compilation->file, &log), &log);
}

/* Takes the hold that begin() gave. */
static void compile(struct compilation *compilation, bool is_guess)
{
    struct native_file file = {0};
    OWNED struct text log = {0};
    bool is_made =
        !compilation->is_abandoned &&
        native_compile(&compilation->order, is_guess, &compilation->is_abandoned, &file, &log);
    pool_lock();
    compilation->file = file;
    is_made &= compilation->stage == STAGE_RUNNING;
    if (is_made) {
        move_to(compilation, STAGE_COMPILED);
        needs_help |= compilation->urgency == URGENCY_AWAITED;
        start_threads();
    }
    pool_unlock();
    if (is_made)
        load(compilation);
    else
        end(compilation, NULL, &log);
}

static void *run(void *data)
{
    struct compilation *compilation = data;
    cores_adopt();
    pool_lock(); /* for the thread that starts this one to finish doing so */
    bool is_guess = compilation->urgency == URGENCY_GUESS;
    pool_unlock();
    if (is_guess)
        nanosleep(&(struct timespec){.tv_nsec = GUESS_DELAY_NS}, NULL);
    compile(compilation, is_guess);
    compilations_help();
    return NULL;
}

struct compilation *compilation_start(struct native_order *order, enum urgency urgency,
                                      compilation_callback *on_end, void *data)
{
    struct compilation *compilation = alloc_zeroed(sizeof *compilation);
    if (!compilation)
        return NULL;
    *compilation = (struct compilation){
        .order = *order, .on_end = on_end, .data = data, .urgency = urgency, .holds = 1};
    *order = (struct native_order){0};
    move_to(compilation, STAGE_QUEUED);
    start_threads();
    return compilation;
}

void compilation_await(struct compilation *compilation)
{
    compilation->urgency = URGENCY_AWAITED;
    move_to(compilation, compilation->stage);
    needs_help |= compilation->stage == STAGE_COMPILED;
    start_threads();
}

void compilation_abandon(struct compilation *compilation)
{
    compilation->is_abandoned = true;
    move_to(compilation, STAGE_ENDED);
    drop(compilation);
}

uint64_t compilation_age_ns(const struct compilation *compilation)
{
    return compilation->stage == STAGE_QUEUED ? 0 : clock_now_ns() - compilation->start_ns;
}

bool compilations_need_help(void)
{
    return needs_help;
}

static struct compilation *find_awaited(struct link *list)
{
    LIST_FOR_EACH(compilation, list, struct compilation, link)
        if (compilation->urgency == URGENCY_AWAITED)
            return compilation;
    return NULL;
}

/* The flag stays up for as long as there is anything to do, since this thread may get stuck. */
void compilations_help(void)
{
    while (needs_help) {
        pool_lock();
        struct compilation *unloaded = find_awaited(&compiled);
        struct compilation *stranded = unloaded ? NULL : start_threads();
        needs_help = unloaded || stranded;
        if (unloaded)
            unloaded->holds++;
        if (stranded)
            begin(stranded);
        pool_unlock();
        if (unloaded)
            load(unloaded);
        if (stranded)
            compile(stranded, false);
    }
}

/* The pool's lock is held across the fork, so the lists are whole. */
static void requeue_in_child(void)
{
    LIST_FOR_EACH(compilation, &running, struct compilation, link) {
        move_to(compilation, STAGE_QUEUED);
        compilation->holds--;
    }
    needs_help = !list_is_empty(&queued[URGENCY_AWAITED]) || !list_is_empty(&compiled);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, requeue_in_child);
}
