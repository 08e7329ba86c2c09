/* What the stand-in loader asks of libbelay.so, which it opens at the first OpenCL call. */
#ifndef BELAY_ENTRY_LOADER_H
#define BELAY_ENTRY_LOADER_H

#include <CL/cl_icd.h>

/* The guarded functions of the drivers that --driver chose. If they cannot be had, it says why on
 * stderr and gives NULL. */
const cl_icd_dispatch *belay_loader_dispatch(void);

#endif
