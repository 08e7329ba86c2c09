/* --capture on Belay's own device. Whether a launch has a finding is known only once it has run, so
 * the inputs of each are copied as it starts. */
#ifndef BELAY_RUNTIME_PROGRAM_LAUNCH_CAPTURE_H
#define BELAY_RUNTIME_PROGRAM_LAUNCH_CAPTURE_H

#include "runtime/program/kernel.h"

struct launch_capture;

/* Becomes the request's listener. NULL if launches are not captured, or memory runs out. */
struct launch_capture *launch_capture_create(struct launch_request *request,
                                             const struct argument *arguments);
/* Each thread calls it before it works on the launch. The first copies, and the others wait. Both
 * accept NULL. */
void launch_capture_take_inputs(struct launch_capture *capture, const struct launch *launch);
void launch_capture_destroy(struct launch_capture *capture);

#endif
