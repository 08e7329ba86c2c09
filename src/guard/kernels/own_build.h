/* Has the driver build a program of Belay's own. */
#ifndef BELAY_GUARD_KERNELS_OWN_BUILD_H
#define BELAY_GUARD_KERNELS_OWN_BUILD_H

#include "guard/kernels/state.h"

/* As clBuildProgram. */
cl_int own_build_run(cl_program program, cl_device_id device, const char *options);

#endif
