/* --capture: which launches are written, and where. Whatever goes wrong costs only the capture, and
 * gets a warning. Any thread may call these. */
#ifndef BELAY_LAUNCH_CAPTURE_H
#define BELAY_LAUNCH_CAPTURE_H

#include "launch/value.h"
#include "report/finding.h"

/* A launch that is written, once, if its listener hears of a finding. */
struct capture {
    struct finding_listener listener;
    const struct launch_value *value; /* NULL until it has the bytes of its inputs */
    bool is_too_large;
    const char *kernel_name;
    atomic_bool is_written;
};

/* Whether the inputs of launches must be kept, in case they are to be written. */
bool capture_is_on(void);
/* Whether --capture-kernel names the kernel. */
bool capture_is_named(const char *kernel_name);

/* `kernel_name` must last as long as the capture. */
void capture_open(struct capture *capture, const char *kernel_name);
/* Notes the settings in a value that has been laid out. False if it is past the size limit. */
bool capture_admit(struct capture *capture, struct launch_value *value);
/* Call it once capture->value is set, or is known never to be. It writes a launch that is named. */
void capture_note_inputs(struct capture *capture);

#endif
