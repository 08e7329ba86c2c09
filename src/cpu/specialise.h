/* What is true of a launch that lets its code be faster. */
#ifndef BELAY_CPU_SPECIALISE_H
#define BELAY_CPU_SPECIALISE_H

#include "cpu/launch.h"
#include "program/variant.h"

/* The request has a local size, if its kernel can see one. */
struct variant specialise(const struct launch_request *request);
/* Drops the facts that programs vary from one launch to the next. */
void specialise_less(const struct launch_request *request, struct variant *variant);

#endif
