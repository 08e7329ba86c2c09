/* A kernel with its checks in it, as OpenCL C for another vendor's compiler.
 *
 * It has the original's parameters, and then two more: the fault record, which is a buffer
 * of zeros, and a struct of 64-bit words that says what only the launch knows. One that
 * follows pointers into SVM has a third, a buffer with the table of allocations.
 *
 * Most checks have a claim in the kernel's sketch. The macro PROVED(claim), if it is defined ahead
 * of the source, says which of them to leave out. */
#ifndef BELAY_PROGRAM_PORTABLE_H
#define BELAY_PROGRAM_PORTABLE_H

#include "base/array.h"
#include "program/abi.h"
#include "program/image_info.h"
#include "program/program.h"
#include "program/proof/sketch.h"
#include "program/record.h"
#include "program/variant.h"

/* Keeps the name clear of those that the kernel itself is written with. */
#define PORTABLE_NAME_PREFIX "checked_"

enum portable_flag {
    PORTABLE_SLICED = 1 << 0,     /* a launch is one piece of a larger one */
    PORTABLE_ENTRIES = 1 << 1,    /* an argument may point into the middle of its object */
    PORTABLE_HAS_SVM = 1 << 2,    /* the process has allocations of it */
    PORTABLE_RAGGED = 1 << 3,     /* see portable_is_ragged() */
    PORTABLE_SYSTEM_SVM = 1 << 4, /* any of the host's addresses may be valid */
    PORTABLE_MISUSES = 1 << 5,    /* it reports them: see guard/vendor/misuses.c */
};

/* The fact about a global argument whose buffer was created with CL_MEM_READ_ONLY. */
enum { PORTABLE_FACT_READ_ONLY = 1 };

/* Whether any coordinates are valid with a sampler. If not, the fact about it is its bits. */
static inline bool portable_is_clamping(uint64_t sampler)
{
    return (sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_ADDRESS_CLAMP ||
           (sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_ADDRESS_CLAMP_TO_EDGE;
}

struct portable_variant {
    struct variant common;
    uint32_t flags;
};

/* The words are each argument's size, then with PORTABLE_ENTRIES how far into its object each
 * points, then with PORTABLE_SLICED these, for each of three dimensions, then the limits, and last
 * the address of each variable.
 *
 * A piece is launched as one row of work-groups, which stand for those from the first on, counting
 * along dimension 0 first. */
enum portable_range { RANGE_FIRST_GROUP, RANGE_GROUPS, RANGE_SIZE, RANGE_OFFSET, RANGE_COUNT };

static inline unsigned portable_range_word(unsigned arg_count, uint32_t flags,
                                           enum portable_range what, unsigned dim)
{
    return arg_count * (flags & PORTABLE_ENTRIES ? 2 : 1) + 3 * what + dim;
}

/* Without the limits and the variables. */
static inline unsigned portable_word_count(unsigned arg_count, uint32_t flags)
{
    return MAX(portable_range_word(arg_count, flags, flags & PORTABLE_SLICED ? RANGE_COUNT : 0, 0),
               1U);
}

/* What the offsets of some accesses to an object must be below, or their indices if there is a
 * scale. */
struct portable_limit {
    uint64_t object, bytes;
    uint64_t index_scale, is_index_signed;
};

static inline uint64_t portable_most_indices(const struct portable_limit *limit)
{
    return limit->is_index_signed ? UINT64_C(1) << 31 : UINT32_MAX;
}

static inline uint64_t portable_limit_for(const struct portable_limit *limit, uint64_t size_bytes)
{
    if (size_bytes < limit->bytes)
        return 0;
    uint64_t last = size_bytes - limit->bytes;
    return limit->index_scale ? MIN(last / limit->index_scale + 1, portable_most_indices(limit))
                              : last + 1;
}

/* One place in the fault record. A work-item's fault is two 32-bit halves: 48 bits of offset, and
 * above them the number of its site, from 1. Its rank is its linear global id, inverted; with
 * PORTABLE_SLICED that id counts through one whole work-group after another. */
struct portable_place {
    uint32_t site; /* 0 while the place is free */
    uint32_t count;
    uint32_t low, low_rank, high, high_rank;
};

/* Faults that fail a launch have the second half of the places to themselves. */
enum { PORTABLE_PLACES = 32, PORTABLE_MAX_SITES = 65535, PORTABLE_OFFSET_BITS = 48 };

struct portable_record {
    struct portable_place places[PORTABLE_PLACES];
};

/* The table is in the order of addresses. Its first row has only the number of rows, as its size.
 */
struct portable_allocation {
    uint64_t start, size_bytes;
};

enum portable_verdict {
    VERDICT_OUTSIDE,
    VERDICT_MISALIGNED,
    VERDICT_READ_ONLY,
    VERDICT_UNKNOWN, /* no fault: the address is in the host's memory, whose bounds are not known */
    VERDICT_MISUSE,
};

/* One way in which one access can go wrong. */
struct portable_site {
    struct abi_site place;
    const char *object_name;
    uint64_t object, space;
    uint64_t size_bytes; /* of an object that is no argument */
    uint64_t verdict, is_fatal;
    uint64_t needs_whole_elements; /* it is a load, written for an argument that holds only such */
    /* Unless it is 0, the record holds a 32-bit index, which times this is the offset. */
    uint64_t index_scale, is_index_signed;
    /* For a pixel, a bit for each dimension that has a coordinate. The offset holds those, each in
     * portable_coordinate_bits(). */
    uint64_t dimensions;
};

static inline unsigned portable_coordinate_bits(const struct portable_site *site)
{
    return PORTABLE_OFFSET_BITS / (unsigned)__builtin_popcountll(site->dimensions);
}

/* In place of a size, an image's word has its last column, and above that its last row and its last
 * layer. */
static inline unsigned portable_extent_shift(unsigned dim)
{
    return dim ? 16 * (dim + 1) : 0;
}

static inline uint64_t portable_extent_mask(unsigned dim)
{
    return dim ? UINT16_MAX : UINT32_MAX;
}

static inline uint64_t portable_extent(uint64_t word, unsigned dim)
{
    return (word >> portable_extent_shift(dim) & portable_extent_mask(dim)) + 1;
}

/* A program-scope variable that is not constant. It stays in the driver's own build of the program.
 */
struct portable_variable {
    const char *name;
    uint64_t size_bytes;
};

struct portable {
    const char *source;
    const char *gap; /* what it leaves unchecked; empty if nothing */
    ARRAY(struct portable_variable) variables;
    /* It turns pointers into numbers or back. Only those of buffers and SVM are the driver's own.
     */
    bool uses_addresses;
    struct sketch sketch;
    bool has_lasting_check; /* one that no claim stands for */
    bool needs_allocations;
    bool has_misuses;                      /* to report, whether or not it does */
    uint32_t pixel_uses[VARIANT_MAX_ARGS]; /* of an image or a sampler: a bit for each pixel_use */
    uint32_t read_args[VARIANT_MAX_ARGS / 32]; /* the set of buffers whose reads would count */
    ARRAY(struct portable_site) sites;
    ARRAY(struct portable_limit) limits;      /* all on arguments */
    uint8_t element_shifts[VARIANT_MAX_ARGS]; /* by argument: see portable_is_ragged() */
    struct text storage;
};

/* Whether an argument of this size ends in the middle of an element that the kernel loads whole.
 * Code for the valid part of such an element would slow every load, so only a kernel that is
 * written with PORTABLE_RAGGED has it. */
static inline bool portable_is_ragged(const struct portable *portable, unsigned arg,
                                      uint64_t size_bytes)
{
    return arg < VARIANT_MAX_ARGS && size_bytes % (UINT64_C(1) << portable->element_shifts[arg]);
}

/* The tags of what belay-cc answers. A site is followed by its two strings, and a variable by its
 * size. */
enum {
    PORTABLE_SOURCE = 1,
    PORTABLE_SITE,
    PORTABLE_SITE_FILE,
    PORTABLE_SITE_OBJECT,
    PORTABLE_LIMITS,
    PORTABLE_GAP,
    PORTABLE_VARIABLE,
    PORTABLE_VARIABLE_BYTES,
    PORTABLE_USES_ADDRESSES,
    PORTABLE_HAS_LASTING_CHECK,
    PORTABLE_NEEDS_ALLOCATIONS,
    PORTABLE_SKETCH_COUNTS,
    PORTABLE_SKETCH_BLOCKS,
    PORTABLE_SKETCH_STEPS,
    PORTABLE_SKETCH_INPUTS,
    PORTABLE_HAS_MISUSES,
    PORTABLE_PIXEL_USES,
    PORTABLE_READ_ARGS,
};

/* Asks belay-cc, or the cache. NULL on failure, with the cause in `log`. */
struct portable *portable_create(const struct program *program, const struct kernel_info *kernel,
                                 const struct portable_variant *variant, struct text *log);
void portable_destroy(struct portable *portable);
/* From belay-cc's answer. The caller frees its arrays, even on failure. */
bool portable_read_sketch(struct sketch *sketch, struct bytes answer);

#endif
