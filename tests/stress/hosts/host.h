/* What the parts of the random host programs share.
 *
 * A program has one to three actors, each a thread with its own random numbers and memory. They
 * share a context, kernels' code and some queues. Three rules make every program correct:
 *
 * - Every piece of memory has a model, which changes when a command is enqueued.
 * - Two commands that touch the same bytes of the model, one of them writing, are put in order.
 * - An actor lets go of its user events before it waits for anything.
 *
 * No choice depends on timing, so a seed always makes the same calls. */
#ifndef BELAY_TESTS_HOSTS_HOST_H
#define BELAY_TESTS_HOSTS_HOST_H

#include <CL/cl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum {
    QUEUES = 4,
    SHARED_QUEUES = 2, /* the first of an actor's queues are every actor's */
    VIEWS = 20,
    COMMANDS = 64, /* one bit each in a `command_set` */
    GATES = 4,
    PIXEL_BYTES = 4,
};

/* Memory of the host, and how to give it back. */
struct block {
    uint8_t *bytes;
    void *base;
    size_t base_bytes;
    void (*release)(const struct block *block); /* NULL for a local variable */
};

enum view_kind { HOST = 1, BUFFER = 2, IMAGE = 4, SVM = 8, MAPPING = 16 };

/* The bytes of the model that a command touches, and all those of the object that it names. */
struct access {
    unsigned object; /* 0 for no access */
    const uint8_t *object_start, *object_end, *start, *end;
    bool writes;
    bool is_of_mapping; /* so no open mapping is in its way */
};

/* A region of a view. Its first dimension and the pitches are in bytes. */
struct box {
    size_t offset, row_pitch, slice_pitch, region[3];
};

/* One way to some memory. A sub-buffer and a mapping share the model of their parent. */
struct view {
    enum view_kind kind; /* 0 for a free slot */
    unsigned object;
    uint8_t *model;
    const uint8_t *root; /* the start of the parent's model */
    size_t size_bytes;
    cl_mem mem;
    bool is_part;
    uint8_t *pointer;   /* of HOST, SVM and MAPPING */
    struct block block; /* of HOST, and behind CL_MEM_USE_HOST_PTR */
    cl_mem_object_type image_type;
    size_t shape[3]; /* of an IMAGE, in pixels */
    struct {
        struct view *parent;
        struct access access;
        struct box in_model, in_host;
        cl_map_flags flags;
    } map;
};

struct queue {
    cl_command_queue handle;
    bool is_in_order;
};

typedef uint64_t command_set;

/* A command that the actor has not yet seen finish. */
struct command {
    struct queue *queue; /* NULL once that has been released */
    struct access accesses[2];
    command_set earlier; /* those that are certain to finish before it starts */
    bool is_barrier, wants_event;
    cl_bool blocks;
    cl_uint wait_count;
    cl_event waits[COMMANDS + 2], event;
};

struct program {
    uint64_t seed, habits;
    cl_context context;
    bool is_in_common_context; /* which outlives its callbacks */
    cl_program code;
    struct queue queues[SHARED_QUEUES];
    cl_command_queue queue_of_callbacks;
    _Atomic uint64_t digest;
    atomic_uint errands; /* callbacks and threads, each of which posts `errand_done` */
    sem_t errand_done;
};

struct actor {
    uint64_t random;
    struct queue queues[QUEUES];
    struct view views[VIEWS];
    unsigned object_count, depth, model_count;
    uint8_t **models;
    struct command commands[COMMANDS];
    command_set pending;
    cl_event gates[GATES];
    unsigned gate_count;
};

extern cl_device_id device;
/* Programs steer clear of what PoCL gets wrong by itself. */
extern bool is_on_belay;
/* A device with memory of its own may keep copies of whole objects, and stage the host's memory in
 * the enqueue call. Programs then do only what the specification leaves no doubt about. */
extern bool has_own_memory;
extern size_t part_alignment_bytes;
extern struct program program;
extern _Thread_local struct actor *actor;

/* ---- verdict.c ---- */

/* Ends the process unless `holds`. */
void require(bool holds, const char *what, const char *file, int line);
void require_success(cl_int code, const char *file, int line);
#define REQUIRE(condition) require(condition, #condition, __FILE_NAME__, __LINE__)
#define CL(call) require_success(call, __FILE_NAME__, __LINE__)

/* Adds to the program's output, in a way that the order of the calls does not change. */
void observe(const void *bytes, size_t size_bytes);
/* The same, for bytes that must equal their model. */
void observe_equal(const uint8_t *bytes, const uint8_t *model, size_t size_bytes);

/* ---- actor.c ---- */

size_t below(size_t bound);
bool one_in(size_t odds);
/* A program keeps to about a quarter of the ways to do a thing, so that it uses those a lot and one
 * fault does not end every program. `topic` is any word that names the thing. */
bool has_habit(const char *topic, size_t way);
size_t choose_habit(const char *topic, size_t count); /* way 0 is every program's */
void randomise(uint8_t *bytes, size_t size_bytes);
void actor_make_moves(size_t count);
void *actor_run(void *seed);

/* ---- order.c ---- */

struct queue queue_create(void);
void queue_replace(void);
bool accesses_conflict(struct access first, struct access second);
/* Chooses a queue, and orders a new command after all that it conflicts with. The caller enqueues
 * it with LINKS, and then ends it. */
struct command *command_begin(struct access first, struct access second, bool may_block);
void command_end(struct command *command);
#define LINKS(command)                                                                             \
    (command)->wait_count, (command)->wait_count ? (command)->waits : NULL,                        \
        (command)->wants_event ? &(command)->event : NULL
/* An event that completes no sooner than the command, which keeps it. Its queue is flushed. */
cl_event command_event(struct command *command);
struct command *command_pick(void); /* NULL if none is pending */
void command_await(struct command *command);
void commands_await_conflicts(struct access access);
void commands_await_any(void);
void commands_add_marker(void);
void commands_add_thousands(void);

/* ---- gates.c ---- */

/* Makes a command wait for a user event, which the actor holds or a callback sets. */
void gate_add(struct command *command, bool is_held);
/* Sees to it that every held user event will be set. */
void gates_let_go(void);
void errand_begin(void);
void errand_end(void);
void await_post(sem_t *semaphore);

/* ---- blocks.c ---- */

struct block block_create(size_t size_bytes);
bool block_is_mapping(const struct block *block);
/* Unmaps such a block, and maps new memory at its address. False if another thread got there first.
 */
bool block_remap(const struct block *block);
void blocks_churn(void);

/* ---- views.c ---- */

struct view *view_claim(enum view_kind kind); /* NULL if there is no room */
struct view *view_pick(unsigned kinds);       /* NULL if there is none */
struct view *view_adopt(struct block block, size_t size_bytes);
struct access view_access(const struct view *view, size_t offset, size_t size_bytes, bool writes);
struct access view_access_all(const struct view *view, bool writes);
void view_create(void);
void view_create_part(void);
void view_visit(void);
void view_query(void);
void view_discard(struct view *view);

/* ---- transfers.c ---- */

size_t box_extent(const struct box *box);
size_t box_row(const struct box *box, size_t row); /* the offset of that row, counted over slices */
struct box box_choose(const struct view *view);
void box_in_pixels(const struct box *box, size_t origin[3], size_t region[3]);
void transfer(void);
void transfer_all(struct view *from, struct view *to);
void fill(void);
void fill_all(struct view *view);
void migrate(void);

/* ---- maps.c ---- */

void map_open(void);
void map_close(struct view *mapping);
void maps_close_conflicts(struct access access);

/* ---- code.c, launches.c, stacks.c ---- */

cl_program code_build(cl_context context);
cl_program code_build_plainly(cl_context context);
void launch(void);
void launch_native(void);
void play_with_locals(void);

#endif
