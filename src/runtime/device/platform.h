#ifndef BELAY_RUNTIME_DEVICE_PLATFORM_H
#define BELAY_RUNTIME_DEVICE_PLATFORM_H

#include "runtime/core/info.h"

#define PLATFORM_NAME "Belay"
#define PLATFORM_PROFILE "FULL_PROFILE"
#define PLATFORM_VERSION "OpenCL 3.0 Belay " BELAY_VERSION
#define PLATFORM_NUMERIC_VERSION CL_MAKE_VERSION(3, 0, 0)

cl_platform_id platform_handle(void);

/* NULL stands for the only platform there is. */
cl_int platform_check(const void *handle);

/* An answer that the platform and its device share. */
cl_int platform_reply_extensions(const void *unused, struct reply reply);

#endif
