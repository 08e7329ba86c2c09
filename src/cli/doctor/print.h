/* The two written forms of a diagnosis, on standard output. */
#ifndef BELAY_CLI_DOCTOR_PRINT_H
#define BELAY_CLI_DOCTOR_PRINT_H

#include "cli/doctor/diagnosis.h"

void print_as_text(const struct diagnosis *diagnosis);
void print_as_json(const struct diagnosis *diagnosis);

#endif
