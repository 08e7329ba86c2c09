/* What is true of a launch that lets its code be faster. */
#ifndef BELAY_CPU_SPECIALISE_H
#define BELAY_CPU_SPECIALISE_H

#include "cpu/launch.h"
#include "program/variant.h"

/* The request has a local size, if its kernel can see one. If it has no arguments, they are taken
 * not to overlap. */
struct variant specialise(const struct launch_request *request);
/* Drops the facts that programs vary from one launch to the next. */
void specialise_less(const struct launch_request *request, struct variant *variant);
/* What is true of nearly every launch. */
struct variant specialise_unlaunched(const struct kernel_info *kernel);

/* Whether code for `weaker` is right, and not badly suited, wherever `stronger` is true. */
bool specialise_implies(const struct kernel_info *kernel, const struct variant *stronger,
                        const struct variant *weaker);

#endif
