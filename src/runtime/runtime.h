/* The CPU device's OpenCL API. This is the room's only public header. */
#ifndef BELAY_RUNTIME_RUNTIME_H
#define BELAY_RUNTIME_RUNTIME_H

#include <CL/cl_icd.h>

/* The runtime's own functions; no slot is NULL. Each takes any value as a handle, stale or garbage,
 * without reading through it, and explains every error that it returns through refuse(). None calls
 * back through a dispatch table. Its clGetPlatformIDs is also clIcdGetPlatformIDsKHR. */
const cl_icd_dispatch *runtime_dispatch(void);

/* Names the table whose address is the first word of every handle, and to which loaders therefore
 * send every call: runtime_dispatch() until this is called. Call it before any handle is given out.
 * The table must live as long as the process. */
void runtime_set_front(const cl_icd_dispatch *front);

#endif
