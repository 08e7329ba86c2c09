/* The ICD loader that programs get, and the drivers as it would find them. */
#ifndef BELAY_CLI_DOCTOR_LOADER_H
#define BELAY_CLI_DOCTOR_LOADER_H

#include "cli/doctor/diagnosis.h"

#define LOADER_NAME "libOpenCL.so.1"

void loader_examine(struct diagnosis *diagnosis, unsigned timeout_s);
void loader_list_drivers(struct diagnosis *diagnosis);

#endif
