/* Probes the drivers, each alone and then all together, and says what the outcomes mean. */
#ifndef BELAY_CLI_DOCTOR_DRIVERS_H
#define BELAY_CLI_DOCTOR_DRIVERS_H

#include "cli/doctor/diagnosis.h"

void drivers_examine(struct diagnosis *diagnosis, unsigned timeout_s);

#endif
