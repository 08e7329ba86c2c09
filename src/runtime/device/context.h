#ifndef BELAY_RUNTIME_DEVICE_CONTEXT_H
#define BELAY_RUNTIME_DEVICE_CONTEXT_H

#include "program/callbacks.h"
#include "runtime/core/info.h"
#include "runtime/device/device.h"

struct context {
    struct object object;
    struct device **devices;
    cl_uint device_count;
    struct property_list properties;
    error_callback callback;
    void *user_data;
    void *svm_blocks; /* held, in a tree of <search.h>; under the object's lock */
};

extern const struct object_type context_type;

/* Finds a handle among devices. Refuses with CL_INVALID_DEVICE if it is not one of `owner`'s. */
cl_int devices_find(struct device *const *devices, cl_uint count, cl_device_id handle,
                    const char *owner, cl_uint *index_out);
cl_int devices_reply(struct device *const *devices, cl_uint count, struct reply reply);

/* Refuses with CL_INVALID_CONTEXT unless an object's context, `other`, is `context`. */
cl_int context_check_same(const struct context *context, const struct context *other,
                          const char *what);

/* Tells the application's callback, if it has one, of an error. Hold no lock. */
void context_notify(const struct context *context, const char *message);

#endif
