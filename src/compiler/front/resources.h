/* The memory, stack and time that one of the compiler's processes may use. */
#ifndef BELAY_COMPILER_FRONT_RESOURCES_H
#define BELAY_COMPILER_FRONT_RESOURCES_H

#include "base/text.h"

/* For this process and the tools that it starts. */
void resources_limit(void);

/* Appends a note on the limit that a process with this wait status may have run into, if any. */
void resources_explain(int status, bool is_out_of_memory, struct text *log);

#endif
