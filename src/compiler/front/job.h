/* One request to belay-cc. A job has a process to itself, in which running out of memory is fatal,
 * so its code need not check allocations or free what lives to the end. */
#ifndef BELAY_COMPILER_FRONT_JOB_H
#define BELAY_COMPILER_FRONT_JOB_H

#include <llvm-c/Core.h>

#include "program/protocol.h"

struct job {
    struct bytes request;
    LLVMContextRef context; /* its errors go to `log` */
    struct text log, output;
    struct text reply; /* the fields besides the status, the log and the output */
};

/* Each fills `output`, or is false with the cause in `log`. */
bool job_build(struct job *job);
bool job_link(struct job *job);
bool job_native(struct job *job);
bool job_explain(struct job *job);
bool job_portable(struct job *job);

#endif
