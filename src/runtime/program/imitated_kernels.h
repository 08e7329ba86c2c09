/* The builds and launches that would fail on an imitated device. Without --imitate, all pass. */
#ifndef BELAY_RUNTIME_PROGRAM_IMITATED_KERNELS_H
#define BELAY_RUNTIME_PROGRAM_IMITATED_KERNELS_H

#include <CL/cl.h>

#include "cpu/launch.h"

/* program_build(), in the device's language and with its macros. */
enum build_status imitated_build(struct build_request request, struct program **out,
                                 struct text *log);
/* False, with an error in `log`, if its compiler would refuse one of the kernels. */
bool imitated_check_program(const struct program *program, struct text *log);

/* For a request that has a local size. */
cl_int imitated_check_local_size(const struct launch_request *request);
/* For one that has its arguments. `local_bytes` includes theirs. */
cl_int imitated_check_resources(const struct launch_request *request, uint64_t local_bytes);

#endif
