/* What a work-item can ask about its place in a launch. Included from C and from OpenCL C. */
#ifndef BELAY_PROGRAM_QUERY_H
#define BELAY_PROGRAM_QUERY_H

enum query {
    QUERY_GLOBAL_ID,
    QUERY_LOCAL_ID,
    QUERY_GROUP_ID,
    QUERY_GLOBAL_SIZE,
    QUERY_LOCAL_SIZE,
    QUERY_ENQUEUED_LOCAL_SIZE,
    QUERY_GROUP_COUNT,
    QUERY_GLOBAL_OFFSET,
    QUERY_WORK_DIM,
    QUERY_SUB_GROUP_WIDTH, /* a power of two */
    QUERY_LANE,            /* the linear local id modulo that width */
    QUERY_SUB_GROUP_ID,    /* the linear local id divided by that width */
};

/* Eight bytes for each work-item of the largest group, and some to spare. */
enum { GROUP_SCRATCH_BYTES = 8 * (4096 + 16) };

#endif
