/* What the stand-in loader asks of libbelay.so, which it opens at the first OpenCL call. */
#ifndef BELAY_ENTRY_LOADER_H
#define BELAY_ENTRY_LOADER_H

#include <CL/cl_icd.h>

/* The guarded functions of the drivers that --driver chose. If they cannot be had, it says why on
 * stderr and gives NULL. `caller` is an address in the code that makes the call. */
const cl_icd_dispatch *belay_loader_dispatch(const void *caller);

#endif
