/* What a probe's child does: load, list, make a context, build, run and check the result. */
#ifndef BELAY_CLI_DOCTOR_EXERCISE_H
#define BELAY_CLI_DOCTOR_EXERCISE_H

#include "cli/doctor/probe.h"

/* Stops at the first failure, and describes it in the probe's `error`. */
void exercise(const struct probe_request *request, struct probe *probe);

#endif
