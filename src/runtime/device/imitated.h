/* What --imitate changes in the device's answers and limits. Without that option, each function
 * leaves things as they are. */
#ifndef BELAY_RUNTIME_DEVICE_IMITATED_H
#define BELAY_RUNTIME_DEVICE_IMITATED_H

#include "program/imitation.h"
#include "runtime/core/info.h"

/* The answer to a query for a number, given that of Belay's own device. */
uint64_t imitated_number(cl_device_info query, uint64_t own);
/* The same for one dimension of CL_DEVICE_MAX_WORK_ITEM_SIZES. */
uint64_t imitated_item_size(unsigned dim);

/* clGetDeviceInfo, given the table of the device's own answers. */
cl_int imitated_answer(struct info_table own, const void *subject, cl_device_info query,
                       struct reply reply);

/* Refuses with `code` if the imitated device lacks one of `bits` in its answer to `query`. `what`
 * names what has been asked for. */
cl_int imitated_check_bits(cl_device_info query, uint64_t bits, cl_int code, const char *what);
/* The same for an extension or a feature. */
cl_int imitated_check_offer(const char *name, cl_int code, const char *what);

/* Counts memory that is about to be allocated against the imitated device's, or refuses it. */
cl_int imitated_take_memory(uint64_t size_bytes);
void imitated_return_memory(uint64_t size_bytes);

#endif
