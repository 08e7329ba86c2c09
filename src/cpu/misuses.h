/* The misuses of program/misuse.h, on Belay's device. */
#ifndef BELAY_CPU_MISUSES_H
#define BELAY_CPU_MISUSES_H

#include "cpu/run.h"
#include "program/variant.h"

/* Which of them the code for a launch must report. The request may lack its arguments. */
struct variant_misuses misuses_foresee(const struct launch_request *request, bool is_disjoint);

abi_host_function misuses_host_report;

/* Before the faults of a launch that has ended are reported. */
void misuses_finish(struct launch *launch);

#endif
