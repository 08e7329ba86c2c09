/* Machine code for one kernel. */
#ifndef BELAY_PROGRAM_NATIVE_H
#define BELAY_PROGRAM_NATIVE_H

#include "program/program.h"
#include "program/variant.h"

/* A loaded shared object. */
struct native;

/* Takes the kernel's shared object from the cache or has belay-cc make it, and loads it. Works with
 * a missing, read-only or noexec cache. NULL on failure, with the cause in `log`. */
struct native *native_create(const struct program *program, const struct kernel_info *kernel,
                             const struct variant *variant, struct text *log);
const void *native_symbol(const struct native *native, const char *name);
size_t native_size_bytes(const struct native *native); /* of the file */
void native_destroy(struct native *native);

/* Appends lines to `remarks` that say which path the kernel takes and why. False on failure, with
 * the cause in `log`. */
bool native_explain(const struct program *program, const struct kernel_info *kernel,
                    const struct variant *variant, struct text *remarks, struct text *log);

#endif
