/* What a kernel's machine code may take for granted. Plain bytes without padding or pointers, so it
 * is compared, hashed and sent to belay-cc as it is. A zero promises nothing. */
#ifndef BELAY_PROGRAM_VARIANT_H
#define BELAY_PROGRAM_VARIANT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/settings.h"

enum variant_flag {
    VARIANT_CHECKS = 1 << 0,        /* check memory accesses */
    VARIANT_POLLS = 1 << 1,         /* loops look for a cancellation */
    VARIANT_NARROW_IDS = 1 << 2,    /* no global id or size is above VARIANT_NARROW_LIMIT */
    VARIANT_NO_OFFSET = 1 << 3,     /* the global offset is zero */
    VARIANT_EVEN_GROUPS = 1 << 4,   /* every work-group has the enqueued size */
    VARIANT_DISJOINT = 1 << 5,      /* no argument that may be written overlaps another */
    VARIANT_RACES = 1 << 6,         /* look for data races */
    VARIANT_UNINITIALIZED = 1 << 7, /* look for uses of uninitialised values */
    /* These four are for kernels that are regrouped. */
    VARIANT_WHOLE_ROWS = 1 << 8,    /* the global size 0 is a multiple of the widest vector */
    VARIANT_FEW_ITEMS = 1 << 9,     /* too few to give each thread a vector of several registers */
    VARIANT_FEWER_ITEMS = 1 << 10,  /* or even of one */
    VARIANT_GLOBAL_SIZES = 1 << 11, /* each local size that is given is the whole global size */
    VARIANT_FAST_GATHER = 1 << 12,  /* the CPU's gathers beat a load for each lane */
    /* With VARIANT_FEWER_ITEMS: each thread can still get so many work-items. */
    VARIANT_TWO_EACH = 1 << 13,
    VARIANT_FOUR_EACH = 1 << 14,
    VARIANT_OPPOSITE_JITTER = 1 << 15,  /* each error of `jitter_ulps` has the other sign */
    VARIANT_VARY_UNSPECIFIED = 1 << 16, /* see compiler/prepare/vary_unspecified.c */
    VARIANT_VARY_PADDING = 1 << 17,     /* the same pass changes only padding */
    VARIANT_NAN_ORIGINS = 1 << 24,
    VARIANT_UNDEFINED_ARITHMETIC = 1 << 25,
    VARIANT_PROBED = 1 << 30, /* the race check tells of every store to a buffer: see cpu/study.h */
};

enum { VARIANT_MAX_ARGS = 160, VARIANT_NARROW_LIMIT = 0x7ff00000 };

/* The buffer is only written, and is too large to stay in the cache until it is read. */
enum { FACT_STREAMED = 1 };
/* Loops in a launch of one dimension read the buffer, which is too large for the nearer caches. */
enum { FACT_SWEPT = 2 };
/* The value is a multiple of the widest vector. */
enum { FACT_WHOLE_ROW = 1 };

/* The misuses that the code reports: see program/misuse.h. No other code can stand in for it. */
struct variant_misuses {
    uint32_t kinds;
    /* Sets of arguments. */
    uint32_t write_only[VARIANT_MAX_ARGS / 32];
    uint32_t aliased[VARIANT_MAX_ARGS / 32]; /* see misuse_is_conflict() */
};

static inline void variant_add_arg(uint32_t *set, unsigned arg)
{
    set[arg / 32] |= UINT32_C(1) << arg % 32;
}

static inline bool variant_has_arg(const uint32_t *set, unsigned arg)
{
    return set[arg / 32] >> arg % 32 & 1;
}

struct variant {
    uint32_t flags;
    uint32_t simd; /* enum simd, never SIMD_AUTO */
    /* For a kernel that is regrouped, a bound on the global size instead. */
    uint32_t local_size[3];
    /* A kernel is regrouped if it does not see its groups, or if it is only told that they have
     * this size. Its local variables, if it has any, are then private: the size is 1. */
    uint32_t pretended_size[3];
    /* For a local argument its size, for an image its format, for a sampler its bits. For a
     * buffer FACT_STREAMED or FACT_SWEPT, and for a 32-bit value FACT_WHOLE_ROW. */
    uint32_t arg_facts[VARIANT_MAX_ARGS];
    struct variant_misuses misuses;
    /* Only for mirroring a vendor's launch, or imitating its device. */
    uint32_t sub_group_width; /* if not that of a register */
    uint32_t is_lock_step;    /* so many work-items take each step together, in any kernel */
    uint32_t jitter_ulps;     /* see compiler/prepare/jitter_rounding.c */
};

/* `wanted`, which is usually the setting, narrowed to what this CPU has. Never SIMD_AUTO. */
enum simd variant_resolve_simd(enum simd wanted);

/* How many 32-bit lanes a register has. */
static inline unsigned variant_lanes(enum simd simd)
{
    return simd == SIMD_OFF ? 1 : 4U << (simd - SIMD_SSE);
}

static inline unsigned variant_sub_group_width(const struct variant *variant)
{
    return variant->sub_group_width ? variant->sub_group_width : variant_lanes(variant->simd);
}

/* The most work-items that a vector holds. */
static inline unsigned variant_widest(enum simd simd)
{
    return 4 * variant_lanes(simd);
}

#endif
