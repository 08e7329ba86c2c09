/* The little that the driver reads of SPIR-V itself. The rest is declared in program.h. */
#ifndef BELAY_PROGRAM_SPIRV_H
#define BELAY_PROGRAM_SPIRV_H

#include "program/program.h"

/* Appends a copy of a module that program_is_spirv() accepts, in this machine's byte order and with
 * the constants' values in place of their defaults. */
void spirv_specialise(const struct build_request *request, struct text *out);

#endif
