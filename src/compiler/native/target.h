/* Machine code for the application's CPU. */
#ifndef BELAY_COMPILER_NATIVE_TARGET_H
#define BELAY_COMPILER_NATIVE_TARGET_H

#include "compiler/ir/unit.h"

/* Sets LLVM up. Call it before any pass; later calls do nothing. */
void target_initialise(void);

/* Names the CPU's features, as processor_features() gives them. Until then they are this process's.
 */
void target_set_features(uint64_t features);

/* Gives the module its CPU, whose costs LLVM's passes then know. Later calls do nothing. */
void target_adopt(struct unit *unit);

/* Appends a relocatable object for the unit's instruction set. False, with the cause in `log`, if
 * LLVM refuses. */
bool target_emit(struct unit *unit, struct text *object, struct text *log);

#endif
