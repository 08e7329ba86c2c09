/* Finds the OpenCL loader that the program would have got without the stand-in. */
#ifndef BELAY_ENTRY_REAL_LOADER_H
#define BELAY_ENTRY_REAL_LOADER_H

#include "base/text.h"

/* A handle as dlopen() gives, or NULL with the cause in `error`. `caller` is an address in the code
 * that makes the first OpenCL call. */
void *real_loader_open(const void *caller, struct text *error);

#endif
