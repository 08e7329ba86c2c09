/* The work-group sizes that the device chooses. */
#ifndef BELAY_CPU_GROUPING_H
#define BELAY_CPU_GROUPING_H

#include "cpu/launch.h"
#include "program/abi.h"

/* Keeps the choices of grouping_choose() within another device's limits. Only for a process that
 * has not launched anything yet. */
void grouping_set_limits(uint64_t items, const uint64_t sizes[3]);

/* For a kernel that sees its groups and was given no size: one that divides the global size. */
void grouping_choose(struct launch_request *request);

/* For code that is regrouped: whatever suits its code, whatever size it was given.
 * Along the lanes, a group is then a multiple of the width, or all there is. */
void grouping_replace(struct launch_request *request, const struct abi_kernel *code);

#endif
