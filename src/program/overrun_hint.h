/* Works out from the sizes of a launch why an access has left its object. */
#ifndef BELAY_PROGRAM_OVERRUN_HINT_H
#define BELAY_PROGRAM_OVERRUN_HINT_H

#include "program/fault_words.h"

/* Appends the likely cause or, if the sizes suggest none, the index. */
void overrun_hint(struct text *hint, const struct fault_scene *scene, const struct fault *fault,
                  uint64_t access_bytes);

#endif
