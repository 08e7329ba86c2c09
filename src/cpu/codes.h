/* The variants of one kernel: those that have code, those that are being compiled, and those that
 * launches have only wished for. They are never taken out, so any thread may search them. What
 * changes them needs the pool's lock. */
#ifndef BELAY_CPU_CODES_H
#define BELAY_CPU_CODES_H

#include "cpu/compilation.h"
#include "cpu/executable.h"
#include "cpu/variables.h"

struct kernel_code {
    struct kernel_code *next;
    struct kernel_codes *codes;
    struct variant variant;
    bool is_guess;
    const struct abi_kernel *_Atomic ready;
    _Atomic uint64_t wished_ns; /* how long other code has run in its place */
    atomic_bool was_ordered, has_failed;

    /* Under the pool's lock: */
    struct native *native;
    struct compilation *compilation;
    struct text failure; /* the compiler's log */
};

struct kernel_codes {
    const struct program *program;
    const struct kernel_info *kernel;
    struct variables *variables;
    struct kernel_code *_Atomic newest;
    atomic_uint count;           /* guesses aside */
    _Atomic uint64_t most_bytes; /* of the largest code so far, its data aside */
    struct link waits;           /* under the pool's lock */
};

/* It does not find a guess that has no code yet. */
struct kernel_code *codes_find(const struct kernel_codes *codes, const struct variant *variant);
/* Of those that are ready and can run a launch of which `variant` is true, the most specialised. */
struct kernel_code *codes_find_stand_in(const struct kernel_codes *codes,
                                        const struct variant *variant);

/* These take the pool's lock. */

/* Finds the variant or adds it, with its code if the cache has that. NULL if memory runs out. */
struct kernel_code *codes_add(struct kernel_codes *codes, const struct variant *variant);
/* Has it compiled, unless it is ready or on its way. False if memory runs out. */
bool codes_order(struct kernel_code *code, enum urgency urgency);
/* Stops a guess unless it is well under way and can run a launch of which `variant` is true. */
void codes_review_guess(struct kernel_codes *codes, const struct variant *variant);
/* The same, and then guesses `variant` unless an earlier guess will do. */
void codes_guess(struct kernel_codes *codes, const struct variant *variant);
void codes_free(struct kernel_codes *codes);

#endif
