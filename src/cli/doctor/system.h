/* What every driver depends on: the library path, device nodes, and folders to write code to. */
#ifndef BELAY_CLI_DOCTOR_SYSTEM_H
#define BELAY_CLI_DOCTOR_SYSTEM_H

#include "cli/doctor/diagnosis.h"

void system_examine(problem_list *problems);

#endif
