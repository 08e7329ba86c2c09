/* What the guard and belay-mirror say to each other. The guard starts one for each run of a launch,
 * sends a request on its standard input as program/protocol.h does, and gets one reply. So whatever
 * the kernel does there, the application keeps its threads, its output and its memory.
 *
 * The settings come in the environment. --kernel-timeout is the time after which a run is cut
 * short. Both ends come from one build, so nothing here is a stored format. */
#ifndef BELAY_LAUNCH_MIRROR_H
#define BELAY_LAUNCH_MIRROR_H

#include <stdint.h>

#define MIRROR_PROGRAM "belay-mirror"
#define MIRROR_ARGUMENT "--serve=" BELAY_VERSION

/* Shares of a launch's work-groups are in parts of this. */
enum { MIRROR_WHOLE = 1 << 20 };

struct mirror_plan {
    uint64_t time_ns;    /* after which no more work-groups are started */
    uint64_t most_items; /* if not 0, a larger launch is sampled down to about so many */
    uint64_t most_share; /* only so many of the first work-groups are wanted */
    uint64_t probed_block, probed_offset; /* see cpu/study.h; block 0 is none */
    uint32_t sub_group_width;             /* 0 if the kernel does not ask */
    uint32_t jitter_ulps;                 /* see compiler/prepare/jitter_rounding.c */
    uint32_t variant_flags;               /* besides the usual ones */
    uint32_t wants_bytes;
    uint32_t ignores_unset; /* all of the inputs count as written */
    uint32_t unused;
};

struct mirror_facts {
    uint64_t share; /* that was run to its end */
    uint64_t store_line, store_column, store_item[3];
    uint8_t is_cut_short; /* in the middle of a work-group */
    uint8_t has_atomics, sees_atomic_order, sees_addresses;
    uint8_t unused[4];
};

enum mirror_tag {
    /* A request is a launch's record, with this too. */
    MIRROR_PLAN = 1000,
    /* A reply has the first, or else the others. */
    MIRROR_OBSTACLE,
    MIRROR_FACTS,
    MIRROR_STORE_FILE,
    MIRROR_FINDING, /* repeated */
    /* One for each block: what it holds after the run, if the kernel may write it. Without
     * `wants_bytes` only its unset stretches. */
    MIRROR_BLOCK,
    MIRROR_UNSET,
    MIRROR_WRITERS, /* an array of struct last_writer */
};

/* The members of a struct finding. A place has the tags of a struct kernel_place. */
enum mirror_finding_tag {
    FOUND_KIND = 1,
    FOUND_SEVERITY,
    FOUND_TITLE,
    FOUND_DETAIL,
    FOUND_HINT,
    FOUND_COUNT,
    FOUND_PLACE,
    FOUND_OTHER_PLACE,
};

enum mirror_place_tag { PLACE_FILE = 1, PLACE_LINE, PLACE_COLUMN, PLACE_ARGUMENT, PLACE_WORK_ITEM };

#endif
