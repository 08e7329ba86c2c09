/* The processor as this process sees it. belay-cc may see another: an emulator or valgrind runs the
 * application, but not the programs that it starts. */
#ifndef BELAY_PROGRAM_PROCESSOR_H
#define BELAY_PROGRAM_PROCESSOR_H

#include <stdint.h>

#include "base/settings.h"
#include "base/text.h"

/* The set of extensions to x86-64 that the system lets this process use, of those that kernels can
 * gain from. Only the functions below give the bits a meaning. */
uint64_t processor_features(void);

/* Family, model and stepping. */
uint32_t processor_model(void);

enum simd processor_widest_simd(uint64_t features);

/* Appends the set as LLVM spells it: "+sse3,+ssse3,-avx". */
void processor_spell_features(uint64_t features, struct text *out);

#endif
