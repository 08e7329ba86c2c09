/* The interface between a kernel's shared object and the code that launches it. The compiler takes
 * every offset from these structs. Shared objects live only in the cache, whose key covers the
 * compiler, so this may change freely between releases. */
#ifndef BELAY_PROGRAM_ABI_H
#define BELAY_PROGRAM_ABI_H

#include <stdatomic.h>
#include <stdint.h>

#include "program/image_info.h"

#define ABI_KERNEL_SYMBOL "belay-kernel" /* with a hyphen, so that no program has that name */

enum {
    ABI_MAX_LANES = 64,
    ABI_MAX_ACCESS_BYTES = 128, /* a long16 */
    ABI_SPARE_SLACK_BYTES = 8,  /* the largest scale that an instruction applies to an index */
    /* Spare bytes around the arena. A vector that is in bounds in one lane may read and rewrite
     * this far in the others. */
    ABI_ARENA_MARGIN = 16384,
    ABI_OBJECT_ALIGNMENT = 128,
    ABI_SPINS_PER_CALL = 1 << 14, /* under a millisecond of waiting: see HOST_SPIN */
    ABI_RANGE_COUNT = 8,          /* that a frame remembers, and that a look-up tries one by one */
    ABI_REPORTED_COUNT = 256,
};

/* Clang's numbers for spir64. */
enum space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };

/* A kernel's pointer is an object's number and an offset from its base. Object 0 is where null and
 * wild pointers point, and object i + 1 is argument i. Variables follow, and then SVM. */
enum { OBJECT_NONE, OBJECT_FIRST_ARG };

/* One object, as one worker sees it. */
struct abi_bounds {
    uint8_t *base;
    /* Accesses within these sizes are made without asking. The host judges all others. */
    uint64_t read_bytes, write_bytes;
    uint64_t entry_bytes; /* of the object before `base`, as where an SVM argument points into it */
    uint64_t lane_bytes;  /* between the copies of a private object in neighbouring lanes; else 0 */
    uint64_t space;
    uint64_t shadow; /* as in struct abi_object, but never 0 if the kernel has shadows */
    uint64_t image[IMAGE_FIELD_COUNT];
    /* Of local memory under the data-race check: a record for each `cell_bytes` of it. Else 0. */
    uint64_t cells, cell_bytes;
};

/* What a kernel needs to make the records of program/race_record.h. */
struct abi_recording {
    uint64_t floor; /* a record of local memory below it is none; 0 if only the host may record */
    uint64_t now;   /* the top of a record */
    uint64_t item_steps[3], one_item; /* what it gains with each local id, and with each lane */
};

/* Addresses at which the host has found one object, and would find no other. */
struct abi_range {
    uint64_t start, bytes, object;
};

struct abi_frame;

/* What a kernel asks of the host. Most calls name a site, an object and a bit for each lane that
 * they are made for; further operands are in the frame's `offsets`, and the result goes in its
 * `answer`. */
enum host_call {
    /* Records any fault of an access at one offset, and answers the address at which to make it.
     * A refused access is led to spare memory, at the same address modulo ABI_SPARE_SLACK_BYTES.
     * That memory is the host's or, past ABI_MAX_ACCESS_BYTES, the second operand. */
    HOST_JUDGE,
    HOST_TRANSFER,    /* judges and makes a load or a store at each lane's offset, with `data` */
    HOST_IMAGE_FAULT, /* operands: x, y, z */
    HOST_MISUSE,      /* operand: see enum misuse. It adds the site to `reported`. */
    HOST_PRINT,       /* operands: the format's address, the arguments' address and size */
    HOST_CANCELLED,
    HOST_SPIN,     /* an idle loop has gone round another ABI_SPINS_PER_CALL times */
    HOST_DIVERGED, /* a region had two exits: its operands */
    HOST_CHOOSE,   /* the object holds the region that each work-item waits for; answers the next */
    HOST_FIND,     /* answers the object at the operand's address, and adds to `ranges` */
    /* For the data-race and uninitialized-read checks. At a site whose width is at most 1, the one
     * offset, value or taint is that of all the lanes named. */
    HOST_REGION,  /* the work-group is about to run the region of this number */
    HOST_WATCH,   /* an access is about to be made, with `offsets` and `data` as for a transfer */
    HOST_SYNC,    /* a fence or a sub-group barrier; operand: enum sync_event */
    HOST_SUSPECT, /* the taints in `data` have reached a sink */
    HOST_NOTICE,  /* for the checks of the group `suspect`: see notes.h */
    HOST_CALL_COUNT
};

typedef void abi_host_function(struct abi_frame *frame, uint64_t site, uint64_t object,
                               uint64_t lanes);

/* One worker's view of a launch. */
struct abi_frame {
    /* Work-items' values on their way to or from the host: component c of lane i is element
     * c * width + i. */
    _Alignas(64) uint8_t data[ABI_MAX_LANES * ABI_MAX_ACCESS_BYTES];
    uint64_t offsets[ABI_MAX_LANES];
    uint64_t answer;

    uint64_t work_dim, global_offset[3], global_size[3], group_count[3], enqueued_local_size[3];
    uint64_t local_size[3], group_id[3];
    /* The kernel keeps these up to date, for lane 0, and group_id[0] too. */
    uint64_t local_id[3], private_offset;

    const uint8_t *values; /* of the arguments, each at its abi_object.offset */
    uint8_t *arena;        /* local and private memory, and values that live across barriers */
    struct abi_bounds *bounds;
    const atomic_int *is_cancelled;
    uint8_t *noted, *is_muted; /* see notes.h */
    abi_host_function *host[HOST_CALL_COUNT];
    struct abi_range ranges[ABI_RANGE_COUNT];
    uint64_t spin_count; /* of the iterations since an idle loop was last entered */
    /* Sites of misuses that the host has heard of, each at its number modulo the count. */
    uint32_t reported[ABI_REPORTED_COUNT];
    struct abi_recording recording;
};

enum site_kind {
    SITE_LOAD,
    SITE_STORE,
    SITE_ATOMIC,
    SITE_BARRIER,
    SITE_LOOP,
    SITE_PRINT,
    SITE_MISUSE,
    SITE_USE,        /* arithmetic on a value that may be uninitialised */
    SITE_SINK,       /* where such a value would matter */
    SITE_CUT,        /* a barrier that the compiler has added */
    SITE_ARITHMETIC, /* this and the next are of notes.h */
    SITE_TRACE,
};

enum fence { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4, FENCE_ALL = 7 }; /* OpenCL's */
enum watch_flag { WATCH_WRITES = 1, WATCH_ATOMIC = 2 };
enum sink { SINK_STORE, SINK_BRANCH, SINK_ADDRESS };

/* The `detail` of an idle loop's site: what it waits for. See compiler/analysis/idle.h. */
enum wait_cause { WAIT_NONE, WAIT_NOTHING, WAIT_OWN_GROUP, WAIT_ANY_GROUP, WAIT_LOCK };

enum sync_event {
    SYNC_SUB_GROUP = 1 << 3, /* a sub-group barrier, whose enum fence is in the bits below */
    SYNC_READS = 1 << 4,     /* an atomic that does more than store */
    SYNC_NARROW = 1 << 5,    /* its scope is no wider than the work-group */
    SYNC_ACQUIRE = 1 << 6,
    SYNC_RELEASE = 1 << 7,
};

/* An object's shadow has a tag for each of its bytes: 0 if it is initialised, and else the number
 * of the object that it started in. The result of arithmetic on such a byte has a taint instead:
 * four tags with TAG_COMPUTED set, of which the first holds that number and the others the site. */
enum { TAG_UNKNOWN = 0x7f, TAG_COMPUTED = 0x80 };

static inline uint32_t taint_for_site(uint32_t site)
{
    return 0x80808080 | (site & 0x7f) << 8 | (site >> 7 & 0x7f) << 16 | (site >> 14 & 0x7f) << 24;
}

static inline uint32_t taint_site(uint32_t taint)
{
    return (taint >> 8 & 0x7f) | (taint >> 16 & 0x7f) << 7 | (taint >> 24 & 0x7f) << 14;
}

enum index_kind { INDEX_WIDE, INDEX_SIGNED, INDEX_UNSIGNED }; /* of 64 bits, or of 32 */

/* The offset of a pointer that was loaded from memory where none had been stored. It is null. */
#define ABI_UNSET_OFFSET (-(INT64_C(1) << 46))

/* See enum misuse. */
struct abi_misuse {
    uint64_t what, object, detail;
    uint64_t other_line; /* of an asynchronous copy, or of the call that is given an array */
};

/* A place in the source where something may have to be reported. */
struct abi_site {
    const char *file;
    uint64_t line, column;
    uint64_t kind;
    uint64_t component_bytes, component_count, alignment; /* of an access */
    uint64_t width;                                       /* of the vector that is transferred */
    /* Offsets to judge or transfer are `bias + scale * index`. The frame's `offsets` have an index
     * for each lane, or with a stride only for lane 0. */
    union {
        struct {
            uint64_t index_kind, index_stride, scale, bias;
        };
        struct abi_misuse misuse; /* of a SITE_MISUSE */
    };
    uint64_t is_checked;
    uint64_t is_looked_up; /* its object may have been guessed from an address */
    uint64_t may_end_loop; /* a loop around it may go on for ever if it is refused */
    uint64_t first_member; /* if not 0, each component is an access with a site, from this one on */
    uint64_t family;       /* for the compiler: see access_object() */
    uint64_t detail; /* for the costly checks: an enum fence, watch_flag or sink, by the kind */
    uint64_t watch_number; /* of a watched access, from 1; its vector form has the same */
    uint64_t is_copy;      /* it is a watched access of an asynchronous copy */
    uint64_t is_guess;     /* it is a plain load that counts as atomic: see shadow/guesses.h */
    uint64_t may_order; /* it is a watched atomic, and `data` holds each lane's enum sync_event */
};

enum object_home {
    HOME_NONE,     /* optimised away */
    HOME_CALLER,   /* a buffer, an image or local memory of a size that only the launch knows */
    HOME_VALUES,   /* an argument passed by value */
    HOME_ARENA,    /* local memory */
    HOME_PRIVATE,  /* in each vector's private block */
    HOME_CONSTANT, /* in the shared object */
    HOME_PROGRAM,  /* a program-scope variable; the shared object has its initial value */
};

/* See compiler/shadow/describe_outputs.c. */
enum filling { FILLS_LIST = 1, FILLS_WITH_COPIES = 2 };

struct abi_object {
    const char *name;
    uint8_t *address; /* HOME_CONSTANT, HOME_PROGRAM */
    uint64_t home, space, size_bytes, is_writable;
    uint64_t offset; /* in the values, the arena or a private block */
    /* A private object is either whole for one lane after another, or cut into granules of this
     * size, with the lanes' copies of each granule side by side. */
    uint64_t lane_bytes, is_interleaved;
    uint64_t shadow;        /* the number of the object that holds its tags, or 0 */
    uint64_t granule_bytes; /* that all watched accesses to it are made of; 0 if there are none */
    uint64_t is_unfollowed; /* a private variable of the program's that should have a shadow, but
                               cannot */
    uint64_t alignment;  /* for the host to give it, or its arena; at least ABI_OBJECT_ALIGNMENT */
    uint64_t is_exposed; /* the kernel may turn a pointer to it into an address */
    /* Of a buffer, under the uninitialized-read check. */
    uint64_t element_bytes; /* of the largest type with padding that it is indexed as, or 0 */
    uint64_t filling;       /* enum filling */
};

/* A region is the code from the kernel's start, or from a barrier, up to the next barriers. The
 * region that follows the kernel's end has this number, and the one after a barrier has the number
 * of that barrier's site. */
enum { REGION_END = 0 };

/* Work-items run along the lanes' dimension first, and then along the other two in order. */
static inline unsigned abi_dimension(uint64_t lane_dim, unsigned rank)
{
    return rank == 0 ? (unsigned)lane_dim : rank <= lane_dim ? rank - 1 : rank;
}

/* Whether a kernel has atomic operations, and whether their order can change its results. */
enum atomic_use { ATOMIC_USE_NONE, ATOMIC_USE_COMMUTING, ATOMIC_USE_ORDERED };

struct abi_kernel {
    /* Runs `count` work-groups, from frame->group_id on along dimension 0. NULL if the kernel needs
     * more private memory than the limit. */
    void (*run)(struct abi_frame *frame, uint64_t count);
    const struct abi_site *sites; /* site 0 is the kernel itself */
    const struct abi_object *objects;
    const uint8_t *notes; /* see notes.h */
    uint64_t site_count, object_count;
    uint64_t width, lane_dim;
    uint64_t values_bytes;
    uint64_t arena_bytes; /* up to the first private block */
    uint64_t private_item_bytes;
    uint64_t private_block_bytes; /* for `width` work-items */
    uint64_t has_barriers;        /* if so, each vector of a group has a private block of its own */
    uint64_t has_loops;
    uint64_t is_regrouped; /* it may be run in groups of any size: see grouping_replace() */
    uint64_t
        has_flat_groups;  /* it runs each as one row: the frame's local_id[0] is the linear id */
    uint64_t has_columns; /* see compiler/workgroup/find_columns.c */
    uint64_t atomic_use;
    uint64_t noted_bytes; /* the most that a notice writes; 0 if there are none */
};

#endif
