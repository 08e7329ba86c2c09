/* Runs random kernels on the first OpenCL device. */
#ifndef BELAY_TESTS_DEVICE_H
#define BELAY_TESTS_DEVICE_H

#include "plan.h"

/* Runs each kernel that `source` has a plan for, and reads the next of `memories` back. A call
 * that fails is a failed cmocka assertion. */
void device_run(const char *source, const char *options, struct memory *memories);

#endif
