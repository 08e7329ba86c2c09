/* OpenCL's error codes. */
#ifndef BELAY_GUARD_ERRORS_H
#define BELAY_GUARD_ERRORS_H

#include <CL/cl.h>

struct error_code {
    cl_int code;
    const char *name, *meaning;
};

/* NULL for a code that is a vendor's own. */
const struct error_code *error_code_find(cl_int code);

#endif
