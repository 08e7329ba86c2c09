/* The OpenCL C that precedes every portable kernel. It keeps to OpenCL C 1.1. */
#ifndef BELAY_COMPILER_PORTABLE_PRELUDE_H
#define BELAY_COMPILER_PORTABLE_PRELUDE_H

#include "base/text.h"

/* Only what `body` uses, since some drivers take long over each function. */
void prelude_write(const char *body, struct text *source);

#endif
