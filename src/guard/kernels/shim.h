/* Kernel checks, timing and slicing on a vendor's device: a dispatch table between the guard and
 * the driver.
 *
 * The application keeps the driver's own programs and kernels, so every query about them has its
 * usual answer. Only a launch is redirected, to a twin of the kernel that has checks in it. */
#ifndef BELAY_GUARD_KERNELS_SHIM_H
#define BELAY_GUARD_KERNELS_SHIM_H

#include "guard/api.h"

/* The table to call in place of `driver`. That is `driver` itself if the settings ask for none of
 * this, or if another way in has the shim already. */
const cl_icd_dispatch *shim_interpose(const cl_icd_dispatch *driver);

#endif
