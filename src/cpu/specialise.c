#include "cpu/specialise.h"

#include <string.h>

#include "cpu/machine.h"
#include "cpu/misuses.h"

enum {
    SHORT_EXTENT = 2,
    NARROW_GROUP = 8,
    MIN_NARROW_ITEMS = 4096,
    MIN_WHOLE_ROWS_ITEMS = 256,
    MIN_SWEPT_BYTES = 4 << 20,
    STREAMING_ITEMS = 1 << 20,
    STREAMING_CACHE_BYTES = 32 << 20
};

enum {
    REGROUPED_FLAGS = VARIANT_WHOLE_ROWS | VARIANT_FEW_ITEMS | VARIANT_FEWER_ITEMS |
                      VARIANT_TWO_EACH | VARIANT_FOUR_EACH | VARIANT_GLOBAL_SIZES
};

#define MEMORY_KINDS                                                                               \
    (KINDS_OF_MEMORY | KIND_BIT(KIND_DATA_RACE) | KIND_BIT(KIND_UNINITIALIZED_READ))

static unsigned foreign_sub_group_width;
static bool is_lock_step;

/* A sub-group is never narrower than a register, and only vectors keep step. */
static enum simd chosen_simd(void)
{
    enum simd wanted = settings_get()->simd;
    enum simd simd = variant_resolve_simd(is_lock_step && wanted == SIMD_OFF ? SIMD_SSE : wanted);
    while (foreign_sub_group_width && variant_lanes(simd) > foreign_sub_group_width)
        simd--;
    return simd;
}

bool launch_set_sub_group_width(unsigned width)
{
    enum { BALLOT_BITS = 32 };
    foreign_sub_group_width = width;
    return !(width & (width - 1)) && width <= BALLOT_BITS &&
           width <= (chosen_simd() == SIMD_OFF ? 1 : variant_widest(chosen_simd()));
}

void launch_set_lock_step(unsigned width)
{
    foreign_sub_group_width = width;
    is_lock_step = true;
}

unsigned launch_lock_step_width(void)
{
    return is_lock_step ? foreign_sub_group_width : 0;
}

unsigned launch_sub_group_width(const struct kernel_info *kernel)
{
    (void)kernel;
    return foreign_sub_group_width ? foreign_sub_group_width : variant_lanes(chosen_simd());
}

static bool is_memory(const struct arg_info *arg)
{
    return arg->arg_class == ARG_GLOBAL || arg->arg_class == ARG_CONSTANT ||
           arg->arg_class == ARG_IMAGE;
}

static bool is_disjoint(const struct launch_request *request)
{
    const struct arg_info *infos = request->kernel->args;
    for (unsigned i = 0; i < request->kernel->arg_count; i++) {
        if (!is_memory(&infos[i]) || !infos[i].may_be_written)
            continue;
        const struct launch_memory *written = &request->args[i].memory;
        for (unsigned k = 0; k < request->kernel->arg_count; k++) {
            const struct launch_memory *other = &request->args[k].memory;
            if (k != i && is_memory(&infos[k]) &&
                (uintptr_t)written->base < (uintptr_t)other->base + other->size_bytes &&
                (uintptr_t)other->base < (uintptr_t)written->base + written->size_bytes)
                return false;
        }
    }
    return true;
}

/* Whether the launch moves more data than the cache holds. The last level is often shared between
 * many cores, or virtual machines, so only so much of it is counted on. */
static bool is_streaming(const struct launch_request *request)
{
    if (launch_item_count(request) < (double)STREAMING_ITEMS)
        return false;
    uint64_t total_bytes = 0;
    for (unsigned i = 0; i < request->kernel->arg_count; i++)
        total_bytes +=
            is_memory(&request->kernel->args[i]) ? request->args[i].memory.size_bytes : 0;
    return total_bytes > STREAMING_CACHE_BYTES + STREAMING_CACHE_BYTES / 4;
}

static bool has_whole_rows(const struct launch_request *request, enum simd simd)
{
    return launch_item_count(request) >= (double)MIN_WHOLE_ROWS_ITEMS &&
           request->global_size[0] % variant_widest(simd) == 0;
}

static uint32_t fact_of_buffer(const struct launch_request *request, unsigned index,
                               bool is_streamed)
{
    uint64_t size_bytes = request->args[index].memory.size_bytes;
    if (!request->kernel->args[index].may_be_read)
        return is_streamed && size_bytes >= STREAMING_CACHE_BYTES / 2 ? FACT_STREAMED : 0;
    return request->kernel->may_loop && request->work_dim == 1 && size_bytes >= MIN_SWEPT_BYTES
               ? FACT_SWEPT
               : 0;
}

/* Nearly every kernel starts with `if (i < n)`. Where `n` is the global size, and that is a whole
 * number of vectors, no vector needs a mask for it. */
static uint32_t fact_of_value(const struct launch_request *request, unsigned index, enum simd simd)
{
    uint32_t value;
    if (request->kernel->args[index].size_bytes != sizeof value || !has_whole_rows(request, simd))
        return 0;
    memcpy(&value, request->args[index].value, sizeof value);
    return value == request->global_size[0] ? FACT_WHOLE_ROW : 0;
}

static uint32_t fact_of(const struct launch_request *request, unsigned index, enum simd simd,
                        bool is_streamed)
{
    const struct launch_arg *arg = &request->args[index];
    switch (request->kernel->args[index].arg_class) {
    case ARG_GLOBAL:
        return fact_of_buffer(request, index, is_streamed);
    case ARG_VALUE:
        return fact_of_value(request, index, simd);
    case ARG_LOCAL:
        return (uint32_t)arg->local_bytes;
    case ARG_IMAGE:
        return (uint32_t)arg->image[IMAGE_FORMAT];
    case ARG_SAMPLER:
        return arg->sampler;
    default:
        return 0;
    }
}

/* A work-item that has a group to itself shares nothing by using local variables. But the shadow
 * checks keep their records of those by group, and a thread gains only if it gets several. */
static bool has_lone_items(const struct launch_request *request)
{
    const uint64_t *local = request->local_size;
    return request->args && request->kernel->only_shares_variables && request->kernel->may_loop &&
           local[0] * local[1] * local[2] == 1 &&
           launch_item_count(request) >= 2.0 * machine_get()->threads &&
           !settings_is_checking(KIND_DATA_RACE) && !settings_is_checking(KIND_UNINITIALIZED_READ);
}

/* Groups too narrow to fill a vector are run side by side, if their work-items share nothing. */
static bool is_worth_merging(const struct launch_request *request)
{
    const uint64_t *local = request->local_size, *global = request->global_size;
    return (request->kernel->only_asks_about_groups || has_lone_items(request)) &&
           local[0] < MIN(NARROW_GROUP, global[0]) &&
           !(global[0] % local[0] || global[1] % local[1] || global[2] % local[2]);
}

/* What the size of a launch tells a kernel that the device may group as it likes. */
static uint32_t size_flags(const struct launch_request *request, enum simd simd)
{
    double share = launch_item_count(request) / machine_get()->threads;
    /* What the race check finds must not depend on the number of threads. */
    if (request->kernel->may_loop && share < variant_widest(simd) &&
        !settings_is_checking(KIND_DATA_RACE))
        return share < variant_lanes(simd)
                   ? VARIANT_FEWER_ITEMS | (share >= 2 ? VARIANT_TWO_EACH : 0U) |
                         (share >= 4 ? VARIANT_FOUR_EACH : 0U)
                   : VARIANT_FEW_ITEMS;
    return has_whole_rows(request, simd) ? VARIANT_WHOLE_ROWS : 0;
}

/* Whether a dimension of a regrouped kernel is short enough to matter to the choice of its lanes.
 */
static bool is_short(const struct launch_request *request, unsigned dim, enum simd simd)
{
    uint64_t size = request->global_size[dim];
    return size <= SHORT_EXTENT || (dim == 0 && size < 4 * variant_widest(simd) &&
                                    launch_item_count(request) >= (double)MIN_NARROW_ITEMS);
}

struct variant specialise(const struct launch_request *request)
{
    const struct settings *settings = settings_get();
    const struct kernel_info *kernel = request->kernel;
    bool is_merged = !is_lock_step && is_worth_merging(request);
    bool is_regrouped = is_merged || (!is_lock_step && !kernel->sees_groups);
    struct variant variant = {.flags = VARIANT_NARROW_IDS | VARIANT_NO_OFFSET,
                              .simd = chosen_simd(),
                              .sub_group_width = foreign_sub_group_width,
                              .is_lock_step = is_lock_step};
    variant.flags |= (settings->checks & MEMORY_KINDS ? VARIANT_CHECKS : 0U) |
                     (settings_is_checking(KIND_DATA_RACE) ? VARIANT_RACES : 0U) |
                     (settings_is_checking(KIND_UNINITIALIZED_READ) ? VARIANT_UNINITIALIZED : 0U) |
                     (settings->kernel_timeout_ns ? VARIANT_POLLS : 0U) |
                     (is_regrouped ? VARIANT_GLOBAL_SIZES | size_flags(request, variant.simd)
                                   : VARIANT_EVEN_GROUPS) |
                     (!request->args || is_disjoint(request) ? VARIANT_DISJOINT : 0U);
    variant.flags |=
        (settings_is_checking(KIND_NAN_ORIGIN) ? VARIANT_NAN_ORIGINS : 0U) |
        (settings_is_checking(KIND_UNDEFINED_ARITHMETIC) ? VARIANT_UNDEFINED_ARITHMETIC : 0U);
    if (machine_get()->processor.has_fast_gather)
        variant.flags |= VARIANT_FAST_GATHER;
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t size = request->global_size[dim], offset = request->global_offset[dim];
        if (size > VARIANT_NARROW_LIMIT || offset > VARIANT_NARROW_LIMIT - size)
            variant.flags &= ~(uint32_t)VARIANT_NARROW_IDS;
        if (offset)
            variant.flags &= ~(uint32_t)VARIANT_NO_OFFSET;
        if (is_regrouped) {
            variant.pretended_size[dim] = is_merged ? (uint32_t)request->local_size[dim] : 0;
            variant.local_size[dim] = is_short(request, dim, variant.simd) ? (uint32_t)size : 0;
            continue;
        }
        variant.local_size[dim] = (uint32_t)request->local_size[dim];
        if (size % request->local_size[dim])
            variant.flags &= ~(uint32_t)VARIANT_EVEN_GROUPS;
    }
    variant.misuses = misuses_foresee(request, variant.flags & VARIANT_DISJOINT);
    if (!request->args)
        return variant;
    bool is_streamed = (variant.flags & (VARIANT_DISJOINT | VARIANT_RACES)) == VARIANT_DISJOINT &&
                       is_streaming(request);
    for (unsigned i = 0; i < MIN(kernel->arg_count, VARIANT_MAX_ARGS); i++)
        variant.arg_facts[i] = fact_of(request, i, variant.simd, is_streamed);
    return variant;
}

/* Code for lone work-items takes long to make, and code for their groups runs them nearly as well.
 */
static void keep_lone_items_apart(const struct kernel_info *kernel, struct variant *variant)
{
    if (!kernel->only_shares_variables || !variant->pretended_size[0])
        return;
    variant->flags = (variant->flags & ~(uint32_t)REGROUPED_FLAGS) | VARIANT_EVEN_GROUPS;
    for (unsigned dim = 0; dim < 3; dim++) {
        variant->local_size[dim] = 1;
        variant->pretended_size[dim] = 0;
    }
}

/* Formats and samplers stay: without them an image read has the code for every one. So does the
 * size of merged groups, which would otherwise leave most lanes empty. */
void specialise_less(const struct launch_request *request, struct variant *variant)
{
    const struct kernel_info *kernel = request->kernel;
    keep_lone_items_apart(kernel, variant);
    bool is_size_fixed = kernel->required_local_size[0] && !(variant->flags & VARIANT_GLOBAL_SIZES);
    variant->flags &= ~(uint32_t)(REGROUPED_FLAGS | (is_size_fixed ? 0 : VARIANT_EVEN_GROUPS));
    for (unsigned dim = 0; dim < 3 && !is_size_fixed; dim++)
        variant->local_size[dim] = dim >= request->work_dim;
    for (unsigned i = 0; i < MIN(kernel->arg_count, VARIANT_MAX_ARGS); i++)
        if (kernel->args[i].arg_class != ARG_IMAGE && kernel->args[i].arg_class != ARG_SAMPLER)
            variant->arg_facts[i] = 0;
}

struct variant specialise_unlaunched(const struct kernel_info *kernel)
{
    struct launch_request request = {.kernel = kernel, .work_dim = 3};
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t required = kernel->required_local_size[dim];
        request.local_size[dim] = required ? required : NARROW_GROUP;
        request.global_size[dim] = NARROW_GROUP * request.local_size[dim];
    }
    struct variant variant = specialise(&request);
    specialise_less(&request, &variant);
    return variant;
}

static bool are_implied(const uint32_t *stronger, const uint32_t *weaker, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (weaker[i] && weaker[i] != stronger[i])
            return false;
    return true;
}

/* The flags that come from the settings are the same in all variants of a process. */
bool specialise_implies(const struct kernel_info *kernel, const struct variant *stronger,
                        const struct variant *weaker)
{
    struct variant apart = *stronger;
    if (!weaker->pretended_size[0]) {
        keep_lone_items_apart(kernel, &apart);
        stronger = &apart;
    }
    return !(weaker->flags & ~stronger->flags) &&
           !memcmp(&stronger->misuses, &weaker->misuses, sizeof weaker->misuses) &&
           !memcmp(stronger->pretended_size, weaker->pretended_size,
                   sizeof weaker->pretended_size) &&
           are_implied(stronger->local_size, weaker->local_size, 3) &&
           are_implied(stronger->arg_facts, weaker->arg_facts,
                       MIN(kernel->arg_count, VARIANT_MAX_ARGS));
}
