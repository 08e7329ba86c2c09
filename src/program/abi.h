/* The interface between a kernel's shared object and the code that launches it. The compiler takes
 * every offset from these structs. Shared objects live only in the cache, whose key covers the
 * compiler, so this may change freely between releases. */
#ifndef BELAY_PROGRAM_ABI_H
#define BELAY_PROGRAM_ABI_H

#include <stdatomic.h>
#include <stdint.h>

#include "program/image_info.h"

#define ABI_KERNEL_SYMBOL "belay_kernel"

enum {
    ABI_MAX_LANES = 64,
    ABI_MAX_ACCESS_BYTES = 128, /* a long16 */
    /* Spare bytes around the arena. A vector that is in bounds in one lane may read and rewrite
     * this far in the others. */
    ABI_ARENA_MARGIN = 16384,
    ABI_OBJECT_ALIGNMENT = 128,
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
    uint64_t lane_bytes; /* between the copies of a private object in neighbouring lanes; else 0 */
    uint64_t space;
    uint64_t image[IMAGE_FIELD_COUNT];
};

struct abi_frame;

/* What a kernel asks of the host. Most calls name a site, an object and a bit for each lane that
 * they are made for; further operands are in the frame's `offsets`, and the result goes in its
 * `answer`. */
enum host_call {
    HOST_JUDGE, /* records any fault of an access at one offset; answers whether it may go ahead */
    HOST_TRANSFER,    /* judges and makes a load or a store at each lane's offset, with `data` */
    HOST_IMAGE_FAULT, /* operands: x, y, z */
    HOST_PRINT,       /* operands: the format's address, the arguments' address and size */
    HOST_CANCELLED,
    HOST_DIVERGED, /* a region had two exits: its operands */
    HOST_CHOOSE,   /* the object holds the region that each work-item waits for; answers the next */
    HOST_FIND,     /* answers the object at the operand's address */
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
    abi_host_function *host[HOST_CALL_COUNT];
};

enum site_kind { SITE_LOAD, SITE_STORE, SITE_ATOMIC, SITE_BARRIER, SITE_LOOP, SITE_PRINT };

enum index_kind { INDEX_WIDE, INDEX_SIGNED, INDEX_UNSIGNED }; /* of 64 bits, or of 32 */

/* A place in the source where something may have to be reported. */
struct abi_site {
    const char *file;
    uint64_t line, column;
    uint64_t kind;
    uint64_t component_bytes, component_count, alignment; /* of an access */
    uint64_t width;                                       /* of the vector that is transferred */
    /* A transfer's offsets are `bias + scale * index`. The frame's `offsets` have an index for each
     * lane, or with a stride only for lane 0. */
    uint64_t index_kind, index_stride, scale, bias;
    uint64_t is_checked;
    uint64_t first_member; /* if not 0, each component is an access with a site, from this one on */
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

struct abi_object {
    const char *name;
    uint8_t *address; /* HOME_CONSTANT, HOME_PROGRAM */
    uint64_t home, space, size_bytes, is_writable;
    uint64_t offset; /* in the values, the arena or a private block */
    /* A private object is either whole for one lane after another, or cut into granules of this
     * size, with the lanes' copies of each granule side by side. */
    uint64_t lane_bytes, is_interleaved;
};

/* A region is the code from the kernel's start, or from a barrier, up to the next barriers. The
 * region that follows the kernel's end has this number, and the one after a barrier has the number
 * of that barrier's site. */
enum { REGION_END = 0 };

struct abi_kernel {
    /* Runs `count` work-groups, from frame->group_id on along dimension 0. NULL if the kernel needs
     * more private memory than the limit. */
    void (*run)(struct abi_frame *frame, uint64_t count);
    const struct abi_site *sites; /* site 0 is the kernel itself */
    const struct abi_object *objects;
    uint64_t site_count, object_count;
    uint64_t width, lane_dim;
    uint64_t values_bytes;
    uint64_t arena_bytes; /* up to the first private block */
    uint64_t private_item_bytes;
    uint64_t private_block_bytes; /* for `width` work-items */
    uint64_t has_barriers;        /* if so, each vector of a group has a private block of its own */
    uint64_t has_loops;
    uint64_t is_regrouped; /* it may be run in groups of any size: see grouping_replace() */
};

#endif
