/* The host memory that a memory object is made from. */
#ifndef BELAY_GUARD_HOST_BACKING_H
#define BELAY_GUARD_HOST_BACKING_H

#include "guard/objects/mem.h"

/* Before and after the driver creates the object. */
void backing_check(struct call *call, cl_mem_flags flags, const void *host_ptr, size_t size_bytes);
void backing_check_image(struct call *call, cl_mem_flags flags, const cl_image_format *format,
                         const cl_image_desc *description, const void *host_ptr);
void backing_pin(struct call *call, struct guarded_mem *mem, const void *host_ptr);

/* Checks and pins the host memory behind `mem`, if there is any, for the call's command. */
void backing_use(struct call *call, struct guarded_mem *mem, struct box box, bool is_write);

#endif
