/* What the parts of random_api share. A move makes one or a few calls, with arguments that are
 * mostly sound. */
#ifndef BELAY_TESTS_RANDOM_API_H
#define BELAY_TESTS_RANDOM_API_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/macros.h"
#include "guard/api.h"

enum { HOST_BYTES = 1 << 20, SVM_BYTES = 256 };

/* ---- calls.c ---- */

/* Every call of the API table. Each counts its outcome and passes on to the driver. */
extern const struct api {
#define X(name, result, returns, parameters, arguments) result(*name) parameters; /* NOLINT */
    API_DISPATCHED_CALLS(X)
    API_EXTENSION_CALLS(X)
#undef X
} api;

extern bool is_guarded;
extern cl_platform_id platform;

void calls_open(void);
/* The name of a call that could have succeeded or been refused, and has not done both; or NULL.
 */
const char *calls_find_untried(void);
/* The name of a call that the bare runtime refused without a reason, or NULL. */
const char *calls_find_unexplained(void);
void calls_print_total(void);

/* ---- arguments.c ---- */

enum shelf {
    DEVICES,
    CONTEXTS,
    QUEUES,
    BUFFERS,
    IMAGES,
    SAMPLERS,
    PROGRAMS,
    KERNELS,
    EVENTS,
    SVM,
    SHELVES
};

extern _Thread_local uint64_t seed;
extern cl_device_id device;
extern cl_context home; /* most objects are made here, so that most of them go together */
extern char host[HOST_BYTES];
/* Never freed: the driver would have to take a stale SVM pointer in a copy for host memory. */
extern char *lasting_svm;
extern atomic_int live_contexts;

void arguments_set_up(void);
void arguments_tear_down(void);
size_t below(size_t bound);
size_t wild(size_t tame);
/* Now and then, and only for the guard, a pointer that is not what it should be. */
void *spoil(const void *sound);
const size_t *wild_triple(size_t out[3], size_t base);
/* A handle that is live, stale, mistyped or garbage. */
void *pick(enum shelf shelf);
cl_platform_id pick_platform(void);
/* Keeps a new handle, if it is one, and releases an older. */
void shelve(enum shelf shelf, void *handle);
void release(enum shelf shelf, void *handle);

/* The last three arguments of an enqueue. */
struct links {
    cl_uint count;
    cl_event list[2], out;
};
extern _Thread_local struct links links;
#define LINKS links.count, links.count ? spoil((void *)links.list) : NULL, spoil((void *)&links.out)

/* ---- The moves of objects.c, programs.c, queries.c, commands.c and foreign.c ---- */

void make_context(void);
void make_queue(void);
void make_buffer(void);
void make_image(void);
void make_other(void);
void retain_any(void);
void release_any(void);

void make_program(void);
void build(void);
void make_kernel(void);
void launch(void);

void query_object(void);
void query_other(void);

void move_bytes(void);
void move_rectangles(void);
void move_pixels(void);
void use_svm(void);
void map(void);
void gate(void);
void await(void);

void ask_for_absent(void);
void escape_the_guard(void);

#endif
