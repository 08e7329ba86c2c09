/* Machine code for one kernel. */
#ifndef BELAY_PROGRAM_NATIVE_H
#define BELAY_PROGRAM_NATIVE_H

#include <stdatomic.h>

#include "program/abi.h"
#include "program/cache.h"
#include "program/program.h"
#include "program/variant.h"

/* What is to be compiled, and where the cache keeps it. It holds the program. Once it is open, its
 * use reads nothing of the application's environment, so any thread may go on with it. */
struct native_order {
    struct program *program;
    struct text request;
    struct cache_entry entry, sources;
};

struct native_order native_order_open(const struct program *program,
                                      const struct kernel_info *kernel,
                                      const struct variant *variant);
void native_order_close(struct native_order *order);

/* A shared object. The caller zeroes it, and frees its bytes. */
struct native_file {
    struct text bytes;
    bool is_cached;
};

/* Has belay-cc make it, with `is_idle` only in time that no other process wants. `is_abandoned` is
 * as for client_call(). False on failure, with the cause in `log`. */
bool native_compile(const struct native_order *order, bool is_idle, const atomic_bool *is_abandoned,
                    struct native_file *file, struct text *log);

/* A loaded shared object. */
struct native {
    const struct abi_kernel *descriptor;
    size_t size_bytes; /* of the file */
    void *library;
    int memory_file; /* or -1 */
};

/* Works with a missing, read-only or noexec cache. NULL on failure, with the cause in `log`. */
struct native *native_load(const struct native_order *order, const struct native_file *file,
                           struct text *log);
/* NULL if the cache does not have it. */
struct native *native_load_cached(const struct native_order *order);
void native_destroy(struct native *native);

/* Appends lines to `remarks` that say which path the kernel takes and why. False on failure, with
 * the cause in `log`. */
bool native_explain(const struct program *program, const struct kernel_info *kernel,
                    const struct variant *variant, struct text *remarks, struct text *log);

#endif
