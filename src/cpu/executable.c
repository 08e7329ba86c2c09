#include "cpu/executable.h"

#include "base/alloc.h"
#include "cpu/codes.h"
#include "cpu/grouping.h"
#include "cpu/machine.h"
#include "cpu/specialise.h"
#include "program/client.h"
#include "program/container.h"

enum {
    MAX_VARIANTS = 256, /* with those that are only wished for */
    MAX_GUESSES = 8,    /* for one program, which may have hundreds of unused kernels */
    /* Programs time a kernel from its second launch on, so the first few shapes wait for their own
     * code if that comes quickly. A program with more of them is likely to sweep through many. */
    AWAITED_VARIANTS = 3,
    /* A self-test is often followed by the real work, so the second is compiled this many times
     * sooner, if its kernel takes all of the program's time. */
    SECOND_VARIANT_HASTE = 16,
};
static const double quick_compile_ns = 150e6;

/* How long a compilation takes is told from the size of the code, which the cache keeps too. */
static const double compile_start_ns = 30e6, compile_ns_per_byte = 3000;
/* Any code will do for a launch that takes less. */
static const double light_launch_ns = 10e3;
/* Until a launch of the kernel has been timed. */
static const double straight_item_ns = 0.5, looping_item_ns = 100;

struct kernel_state {
    struct kernel_codes codes;
    _Atomic double item_ns; /* in the last launch that was timed, or 0 */
    _Atomic uint64_t busy_ns;
    atomic_bool is_guessed;
};

struct executable {
    const struct program *program;
    struct variables variables;
    atomic_uint guess_count;
    atomic_bool was_launched;
    _Atomic uint64_t busy_ns; /* the sum of its kernels' */
    struct kernel_state kernels[];
};

/* Sub-groups need the vector path. Whether wide integers are left once the kernel has been
 * simplified, only the compiler can tell. */
bool executable_is_possible(const struct program *program, struct text *log)
{
    for (unsigned i = 0; i < program->kernel_count; i++) {
        const struct kernel_info *kernel = &program->kernels[i];
        if (!kernel->uses_sub_groups || !kernel->has_wide_integers)
            continue;
        struct variant variant = specialise_unlaunched(kernel);
        OWNED struct text remarks = {0};
        if (!native_explain(program, kernel, &variant, &remarks, log))
            return false;
    }
    return true;
}

struct executable *executable_create(const struct program *program)
{
    struct executable *executable =
        alloc_zeroed(sizeof *executable + program->kernel_count * sizeof *executable->kernels);
    if (!executable)
        return NULL;
    executable->program = program;
    executable->variables.saved = container_body(program);
    for (unsigned i = 0; i < program->kernel_count; i++) {
        struct kernel_codes *codes = &executable->kernels[i].codes;
        codes->program = program;
        codes->kernel = &program->kernels[i];
        codes->variables = &executable->variables;
        list_init(&codes->waits);
    }
    return executable;
}

void executable_destroy(struct executable *executable)
{
    if (!executable)
        return;
    for (unsigned i = 0; i < executable->program->kernel_count; i++)
        codes_free(&executable->kernels[i].codes);
    variables_free(&executable->variables);
    free(executable);
}

const struct program *executable_program(const struct executable *executable)
{
    return executable->program;
}

uint8_t *executable_variable(const struct executable *executable, size_t index)
{
    return executable->variables.copies.items[index];
}

static struct kernel_state *state_of(struct executable *executable,
                                     const struct kernel_info *kernel)
{
    return &executable->kernels[kernel - executable->program->kernels];
}

/* ---- Estimates ---- */

/* A vector takes as long whether or not it is full. */
static double padded_items(const struct launch_request *request)
{
    return MAX(launch_item_count(request), 4 * launch_sub_group_width(request->kernel));
}

void executable_note_time(const struct launch_request *request, uint64_t busy_ns)
{
    struct kernel_state *state = state_of(request->executable, request->kernel);
    atomic_store_explicit(&state->item_ns, (double)busy_ns / padded_items(request),
                          memory_order_relaxed);
    atomic_fetch_add_explicit(&state->busy_ns, busy_ns, memory_order_relaxed);
    atomic_fetch_add_explicit(&request->executable->busy_ns, busy_ns, memory_order_relaxed);
}

/* Summed over its threads. */
static double expected_run_ns(const struct launch_request *request)
{
    double item_ns = state_of(request->executable, request->kernel)->item_ns;
    if (item_ns == 0)
        item_ns = request->kernel->may_loop ? looping_item_ns : straight_item_ns;
    return item_ns * padded_items(request);
}

static double expected_compile_ns(const struct kernel_codes *codes)
{
    return compile_start_ns + (double)codes->most_bytes * compile_ns_per_byte;
}

static bool is_light(const struct launch_request *request)
{
    return expected_run_ns(request) < light_launch_ns;
}

/* ---- Guesses ---- */

/* Without its formats and samplers, an image read has the code for every one. */
static bool has_images(const struct kernel_info *kernel)
{
    for (unsigned i = 0; i < kernel->arg_count; i++)
        if (kernel->args[i].arg_class == ARG_IMAGE)
            return true;
    return false;
}

/* If the compiler is not running, the cache had the program, and likely has what it launches. */
void executable_expect(struct executable *executable, const struct kernel_info *kernel)
{
    struct kernel_state *state = state_of(executable, kernel);
    if (state->codes.newest || executable->guess_count >= MAX_GUESSES || has_images(kernel) ||
        compilations_limit() < 2 || !client_keep_running(false) ||
        atomic_exchange(&state->is_guessed, true))
        return;
    executable->guess_count++;
    struct variant variant = specialise_unlaunched(kernel);
    codes_guess(&state->codes, &variant);
}

/* The kernels of a program tend to be launched alike, so its first launch improves the guesses. */
static void guess_again(const struct launch_request *first)
{
    struct executable *executable = first->executable;
    for (unsigned i = 0; executable->guess_count && i < executable->program->kernel_count; i++) {
        struct kernel_state *state = &executable->kernels[i];
        struct launch_request like = *first;
        like.kernel = state->codes.kernel;
        like.args = NULL;
        if (!state->is_guessed || state->codes.count || like.kernel->required_local_size[0])
            continue;
        if (!like.local_size[0])
            grouping_choose(&like);
        struct variant variant = specialise(&like);
        if (!is_light(first))
            specialise_less(&like, &variant);
        if (client_keep_running(false))
            codes_guess(&state->codes, &variant);
    }
}

/* ---- Choosing ---- */

static bool is_worth_waiting(const struct launch_request *request, const struct kernel_codes *codes)
{
    double compile_ns = expected_compile_ns(codes);
    if (expected_run_ns(request) / machine_get()->threads > compile_ns)
        return true;
    return codes->count <= AWAITED_VARIANTS && compile_ns < quick_compile_ns && !is_light(request);
}

static void await(struct choice *choice, struct kernel_code *code)
{
    choice->code = code ? code->ready : NULL;
    if (code && !choice->code && codes_order(code, URGENCY_AWAITED))
        choice->coming = code;
}

static double haste_of_second(const struct launch_request *request)
{
    double share = (double)(state_of(request->executable, request->kernel)->busy_ns + 1) /
                   (double)(request->executable->busy_ns + 1);
    return MAX((double)SECOND_VARIANT_HASTE * share, 1);
}

/* After the first ones, a variant is compiled once other code has run in its place for as long as
 * that takes. So a program that sweeps through shapes at most doubles its processor time. */
static void wish_for(const struct launch_request *request, struct choice *choice,
                     struct kernel_code *exact)
{
    const struct kernel_codes *codes = exact->codes;
    exact->wished_ns += (uint64_t)MIN(expected_run_ns(request), 1e15);
    double wished_ns =
        (double)exact->wished_ns * (codes->count == 2 ? haste_of_second(request) : 1);
    if (!exact->was_ordered && (codes->count == 1 || wished_ns >= expected_compile_ns(codes)))
        codes_order(exact, URGENCY_UPGRADE);
    if (exact->was_ordered && !choice->coming && !is_light(request))
        choice->coming = exact;
}

/* `exact` has no code, and is NULL past the most variants. */
static void choose_without(const struct launch_request *request, struct kernel_codes *codes,
                           struct kernel_code *exact, struct choice *choice)
{
    struct kernel_code *stand_in = codes_find_stand_in(codes, &choice->variant);
    if (exact && !(stand_in && exact->has_failed) &&
        (is_worth_waiting(request, codes) ||
         (!stand_in && (codes->count == 1 || exact->was_ordered)))) {
        await(choice, exact);
        return;
    }
    if (stand_in) {
        choice->code = stand_in->ready;
    } else {
        struct variant general = choice->variant;
        specialise_less(request, &general);
        await(choice, codes_add(codes, &general));
    }
    if (exact)
        wish_for(request, choice, exact);
}

void executable_choose(struct launch_request *request, struct choice *choice)
{
    if ((request->kernel->sees_groups || launch_lock_step_width()) && !request->local_size[0])
        grouping_choose(request);
    struct kernel_codes *codes = &state_of(request->executable, request->kernel)->codes;
    choice->variant = specialise(request);
    choice->coming = NULL;
    struct kernel_code *exact = codes_find(codes, &choice->variant);
    if (!exact && codes->count < MAX_VARIANTS) {
        if (codes->newest && !codes->count)
            codes_review_guess(codes, &choice->variant);
        exact = codes_add(codes, &choice->variant);
    }
    choice->code = exact ? exact->ready : NULL;
    if (choice->code)
        return;
    choose_without(request, codes, exact, choice);
    if (!atomic_exchange(&request->executable->was_launched, true))
        guess_again(request);
    compilations_help();
}

void executable_wait(struct code_wait *wait)
{
    struct kernel_code *coming = wait->choice.coming;
    if (wait->choice.code || !coming->compilation)
        gate_open(&wait->gate);
    else
        list_insert(&coming->codes->waits, &wait->link);
}

void executable_choose_again(struct code_wait *wait)
{
    struct choice *choice = &wait->choice;
    const struct kernel_code *best = codes_find_stand_in(choice->coming->codes, &choice->variant);
    if (best)
        choice->code = best->ready;
    else
        text_puts(&wait->log, text_string(&choice->coming->failure));
}
