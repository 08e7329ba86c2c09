/* The types of the application's callbacks, by the names that api.table uses. */
#ifndef BELAY_PROGRAM_CALLBACKS_H
#define BELAY_PROGRAM_CALLBACKS_H

#include <CL/cl_icd.h>

typedef void (*error_callback)(const char *, const void *, size_t, void *);
typedef void (*context_callback)(cl_context, void *);
typedef void (*mem_callback)(cl_mem, void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*native_kernel)(void *);
typedef void (*svm_free_callback)(cl_command_queue, cl_uint, void **, void *);

#endif
