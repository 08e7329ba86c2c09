/* Machine code for the application's CPU. */
#ifndef BELAY_COMPILER_TARGET_MACHINE_H
#define BELAY_COMPILER_TARGET_MACHINE_H

#include "compiler/target/target.h"

/* LLVM is told to unroll no longer loop in full, whatever it is asked. */
#define MAX_UNROLLED_ITERATIONS 256

/* Sets LLVM up. Call it before any pass; later calls do nothing. */
void machine_initialise(void);

/* Names the CPU's features, as processor_features() gives them. Until then they are this process's.
 */
void machine_set_features(uint64_t features);

/* Gives the module its CPU, whose costs LLVM's passes then know. Later calls do nothing. */
void machine_adopt(struct unit *unit);

/* Makes the choices that depend on the whole of the finished module. Call it before the next. */
void machine_prepare(struct unit *unit);
/* Appends a relocatable object for the unit's instruction set. False, with the cause in its log, if
 * LLVM refuses. */
bool machine_emit(struct unit *unit, struct text *object);

#endif
