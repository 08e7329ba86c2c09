/* One kernel on its way through the passes, and what they have learnt about it. */
#ifndef BELAY_COMPILER_IR_UNIT_H
#define BELAY_COMPILER_IR_UNIT_H

#include "base/map.h"
#include "base/text.h"
#include "compiler/ir/ir.h"
#include "program/abi.h"
#include "program/kernel_info.h"
#include "program/variant.h"

/* A piece of memory that pointers can point into. Its index in the unit is its number at run time.
 */
struct object {
    char *name;
    enum object_home home;
    enum space space;
    uint64_t size_bytes; /* unless its home is the caller */
    uint64_t alignment;
    bool is_trusted;             /* the compiler's own, and never checked */
    LLVMValueRef handle;         /* what stands for it in the IR */
    LLVMValueRef variable;       /* the global that holds a constant or a program-scope variable */
    uint64_t offset, lane_bytes; /* as in struct abi_object */
    bool is_streamed, is_swept;  /* see FACT_STREAMED and FACT_SWEPT */
    bool is_interleaved;
    bool is_roamed;        /* a large private array in which each work-item goes its own way */
    bool is_exposed;       /* as in struct abi_object */
    bool is_named_by_data; /* a pointer from a table may lead to it, though no code names it */
    unsigned
        family; /* if a pointer may be to this object or to others like it, the first of them */
    bool is_shadow;
    bool is_unfollowed; /* as in struct abi_object */
    unsigned shadow;    /* this and the next as in struct abi_object */
    uint64_t granule_bytes;
    uint64_t element_bytes; /* this and the next as in struct abi_object */
    unsigned filling;
    bool has_small_accesses; /* smaller than a granule */
};

struct region {
    LLVMValueRef fn;
    unsigned number;     /* the site of the barrier that it starts at; 0 for the kernel's start */
    unsigned width;      /* how many work-items one call runs */
    unsigned extra_rows; /* that one call runs too, after its own */
    bool is_routine;     /* not part of the kernel: see vectorise/widen_call.c */
    ARRAY(unsigned) successors;
};

/* A variable that a debugger can print. */
struct source_variable {
    LLVMMetadataRef description, location;
    unsigned object;
};

struct unit {
    struct ir ir;
    const struct kernel_info *info;
    struct variant variant;
    const struct target *target; /* see target/target.h */
    bool is_unoptimised, is_portable;
    bool has_failed;
    struct text *log;           /* for the cause of a failure */
    struct text remarks;        /* which path the kernel takes, and why */
    LLVMTypeRef source_type;    /* of the kernel, before its parameters became objects */
    value_list printed_strings; /* see portable/vendor.h */

    /* The kernel: for one work-item at first, and in the end for a run of work-groups. */
    LLVMValueRef fn;
    ARRAY(struct object) objects;
    struct map object_numbers; /* by handle or by the pointer that the source knew it by */
    ARRAY(struct abi_site) sites;
    ARRAY(struct source_variable) variables;
    ARRAY(char *) variable_names; /* by the operand of an OP_UNSET */
    struct text notes;            /* this and the next as in struct abi_kernel */
    uint64_t noted_bytes;
    uint64_t values_bytes;
    unsigned copied_loops;       /* hoisted or unrolled for speed: see unit_may_copy_loop() */
    unsigned inlined_size;       /* instructions of routines: see prepare/inline_routines.c */
    unsigned progress;           /* counts the changes after which it pays to optimise again */
    bool has_marks, has_misuses; /* of misuse/ */
    uint32_t pixel_uses[VARIANT_MAX_ARGS]; /* this and the next as in struct portable */
    uint32_t read_args[VARIANT_MAX_ARGS / 32];

    unsigned width, lane_dim; /* a width of 1 is the scalar path */
    enum atomic_use atomic_use;
    bool has_columns;
    bool has_whole_vectors; /* see vectorise/packing.h */
    bool has_loops, has_walking_loops, has_barriers;
    bool may_wait;     /* see analysis/waiting.h */
    bool has_sections; /* see vectorise/sections.h */
    bool has_teams;    /* some loop runs for several work-items as interleaved scalar code */
    bool is_for_teams; /* its vectors serve only to run a section in teams: see vectorise/teams.h */
    bool has_loose_private; /* a handle that only the run can tell may be a private object's */
    /* Set where the compiler cannot see that all work-items meet at each barrier: the object in
     * which each notes the region that it waits for. */
    unsigned waiting_object;
    ARRAY(struct region) regions;

    uint64_t arena_bytes, private_item_bytes, private_block_bytes;
    LLVMValueRef register_keeper; /* see native/host.c */
};

void unit_open(struct unit *unit, LLVMModuleRef module, const struct kernel_info *info,
               const struct variant *variant);
void unit_close(struct unit *unit);
/* Appends to the log. No further pass runs. */
__attribute__((format(printf, 2, 3))) void unit_fail(struct unit *unit, const char *format, ...);

static inline bool unit_has(const struct unit *unit, enum variant_flag flag)
{
    return unit->variant.flags & flag;
}

/* Counts one more loop that is copied for speed. A kernel with hundreds spends little time in each,
 * and would take several times as long to compile. */
static inline bool unit_may_copy_loop(struct unit *unit)
{
    enum { MAX_COPIED_LOOPS = 64 };
    return ++unit->copied_loops <= MAX_COPIED_LOOPS;
}

/* Whether its vectors must be sub-groups: of that width, and in the order of the linear local id.
 */
static inline bool unit_has_fixed_lanes(const struct unit *unit)
{
    return unit->info->uses_sub_groups || unit->variant.is_lock_step;
}

static inline bool unit_is_regrouped(const struct unit *unit)
{
    return (!unit->info->sees_groups && !unit->variant.is_lock_step) ||
           unit->variant.pretended_size[0];
}

/* Where each work-item has a group to itself. A debugger looks for them in the arena, which serves
 * as well on the scalar path. */
static inline bool unit_has_private_locals(const struct unit *unit)
{
    return unit->variant.pretended_size[0] && !unit->is_unoptimised;
}

static inline bool unit_is_from_spirv(const struct unit *unit)
{
    return LLVMGetNamedMetadataNumOperands(unit->ir.module, "spirv.MemoryModel");
}

/* Whether a function is one of the built-ins', and not the program's. */
bool unit_is_library(const struct unit *unit, LLVMValueRef fn);

/* Returns the new object's number. LLVM takes objects with `may_alias` to overlap one another, and
 * any other to overlap nothing. */
unsigned unit_add_object(struct unit *unit, struct object object, bool may_alias);
/* Notes that `pointer`, a value of the source, is the start of an object. */
void unit_bind_object(struct unit *unit, LLVMValueRef pointer, unsigned number);
/* The object that a handle or a bound pointer stands for; NULL if only the run can tell. The
 * pointer is good until the next object is added. */
struct object *unit_object(const struct unit *unit, LLVMValueRef value);

static inline unsigned unit_number(const struct unit *unit, const struct object *object)
{
    return (unsigned)(object - unit->objects.items);
}

/* The kernel's argument that an object stands for. NULL for any other object, and for NULL. */
const struct arg_info *unit_argument(const struct unit *unit, const struct object *object);
/* Whether its size is known, and its base aligned for any access. */
bool object_is_static(const struct object *object);
bool object_is_writable(const struct object *object); /* of a static one */
/* Whether it lies in the arena, which one thread owns and which has margins. */
bool object_is_in_arena(const struct object *object);

/* Makes an empty function the kernel. It takes the name and the debug information of the old one,
 * which the caller deletes. */
void unit_replace_kernel(struct unit *unit, LLVMTypeRef type);

/* Returns the number of a new site at the source location of `inst`. */
unsigned unit_add_site(struct unit *unit, LLVMValueRef inst, enum site_kind kind);

/* A sub-group is a vector, and only the last of a group may be short. So where rows are not whole
 * vectors, a kernel with sub-groups runs each group as one long row, and works its ids out from the
 * position in that row. QUERY_LOCAL_ID and the extents below are then those of that row. */
bool unit_has_flat_groups(const struct unit *unit);
/* The local size that the kernel sees along `dim`, or 0 if it is not known. */
uint64_t unit_local_size(const struct unit *unit, unsigned dim);

/* The most work-items that a group can have along `dim`, and in all. */
uint64_t unit_max_extent(const struct unit *unit, unsigned dim);
uint64_t unit_max_items(const struct unit *unit);
/* The number that every group has along `dim`, or 0 if it is not known. */
uint64_t unit_extent(const struct unit *unit, unsigned dim);

#endif
