/* Commands have times only on queues with profiling, so it is switched on for a timeline or a
 * profile. An application that did not ask for it is answered as if it were off. */
#ifndef BELAY_GUARD_TRACE_QUEUES_H
#define BELAY_GUARD_TRACE_QUEUES_H

#include "guard/call.h"

enum { QUEUE_MOST_PROPERTIES = 17, QUEUE_MOST_LANES = 16 };

struct queue_timing {
    const void *device;
    bool is_hidden;
    cl_queue_properties given[QUEUE_MOST_PROPERTIES];
    size_t given_count;
    /* Commands that overlap go on separate tracks of the timeline. */
    uint64_t lane_ends_ns[QUEUE_MOST_LANES];
};

struct guarded_event;
struct guarded_queue;

/* Rules of api.table. */
void profiling_add_flag(struct call *call, cl_command_queue_properties *properties);
void profiling_add_property(struct call *call, const cl_queue_properties **properties);
void profiling_note_queue(struct call *call, struct guarded_queue *queue);
bool profiling_pass_queue_query(struct call *call, const struct guarded_queue *queue,
                                cl_command_queue_info name, size_t capacity, void *value,
                                size_t *size_out);
void profiling_hide_flag(struct call *call, const struct guarded_queue *queue,
                         cl_command_queue_info name, void *value);
bool profiling_pass_event_query(struct call *call, const struct guarded_event *event);

#endif
