/* Where cache keys start: digests of everything outside a request that affects its answer. */
#ifndef BELAY_PROGRAM_IDENTITY_H
#define BELAY_PROGRAM_IDENTITY_H

#include "program/digest.h"

/* Belay's version and files, Clang, LLVM and the SPIR-V translator. False if they cannot be read.
 */
bool identity_of_compiler(struct digest *identity);

#endif
