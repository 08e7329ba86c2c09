/* The little that the driver reads of SPIR-V itself. The rest is declared in program.h. */
#ifndef BELAY_PROGRAM_SPIRV_H
#define BELAY_PROGRAM_SPIRV_H

#include "program/program.h"
#include "program/record.h"

/* Appends a copy of a module that program_is_spirv() accepts, in this machine's byte order and with
 * the constants' values in place of their defaults. */
void spirv_specialise(const struct build_request *request, struct text *out);

/* Appends a copy of a specialised module in which a scalar OpConstantNull is an ordinary constant.
 * LLVM's SPIR-V back end writes every zero so, and version 15 of the translator aborts on it. */
void spirv_spell_out_zeros(struct bytes il, struct text *out);

#endif
