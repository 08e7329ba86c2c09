#include "compiler/analysis/pointee.h"

#include "base/macros.h"

/* Arithmetic on larger offsets and strides could wrap around. No object is that large. */
#define MAX_EXACT_BYTES (INT64_C(1) << 48)

enum { MAX_PERIOD = 64 };

static uint64_t common_divisor(uint64_t one, uint64_t other)
{
    return other ? common_divisor(other, one % other) : one;
}

static bool is_exact(struct offsets offsets)
{
    return offsets.base > -MAX_EXACT_BYTES && offsets.base < MAX_EXACT_BYTES &&
           offsets.stride < MAX_EXACT_BYTES;
}

/* With a base below the stride, so that equal sets are equal structs. */
static struct offsets normalised(int64_t base, uint64_t stride)
{
    if (stride)
        base = (base % (int64_t)stride + (int64_t)stride) % (int64_t)stride;
    return (struct offsets){.base = base, .stride = stride};
}

/* By which both repeat; 0 if there is none, or it is too long to be of use. */
static uint64_t common_period(struct offsets one, struct offsets other)
{
    uint64_t period = common_divisor(one.period ? one.period : one.stride,
                                     other.period ? other.period : other.stride);
    return period <= MAX_PERIOD ? period : 0;
}

/* A bit for each remainder that they can have by `period`, which divides their own. */
static uint64_t remainders_by(struct offsets offsets, uint64_t period)
{
    if (!offsets.period)
        return UINT64_C(1) << normalised(offsets.base, period).base;
    uint64_t remainders = 0;
    for (uint64_t i = 0; i < offsets.period; i++)
        remainders |= (offsets.remainders >> i & 1) << i % period;
    return remainders;
}

/* The remainders of the sums, or with `sign` -1 of the differences. */
static uint64_t combine(struct offsets one, int sign, struct offsets other, uint64_t period)
{
    uint64_t lefts = remainders_by(one, period), rights = remainders_by(other, period), sums = 0;
    for (uint64_t left = lefts; left; left &= left - 1)
        for (uint64_t right = rights; right; right &= right - 1) {
            int sum = __builtin_ctzll(left) + sign * __builtin_ctzll(right);
            sums |= UINT64_C(1) << normalised(sum, period).base;
        }
    return sums;
}

struct offsets offsets_add(struct offsets one, struct offsets other)
{
    if (!is_exact(one) || !is_exact(other))
        return (struct offsets){.stride = 1};
    struct offsets sum =
        normalised(one.base + other.base, common_divisor(one.stride, other.stride));
    uint64_t period = common_period(one, other);
    if (period > sum.stride) {
        sum.period = period;
        sum.remainders = combine(one, 1, other, period);
    }
    return sum;
}

struct offsets offsets_subtract(struct offsets one, struct offsets other)
{
    return offsets_add(one, (struct offsets){.base = -other.base, .stride = other.stride});
}

struct offsets offsets_join(struct offsets one, struct offsets other)
{
    uint64_t distance = (uint64_t)llabs(one.base - other.base);
    struct offsets both =
        normalised(one.base, common_divisor(common_divisor(one.stride, other.stride), distance));
    uint64_t period = common_period(one, other);
    if (period > both.stride) {
        both.period = period;
        both.remainders = remainders_by(one, period) | remainders_by(other, period);
    }
    return both;
}

static bool remainders_overlap(struct extent one, struct extent other)
{
    uint64_t period = common_period(one.start, other.start);
    if (!period)
        return true;
    for (uint64_t gaps = combine(other.start, -1, one.start, period); gaps; gaps &= gaps - 1) {
        uint64_t gap = (uint64_t)__builtin_ctzll(gaps);
        if (gap < one.bytes || period - gap < other.bytes)
            return true;
    }
    return false;
}

bool extents_overlap(struct extent one, struct extent other)
{
    if ((one.start.period || other.start.period) && !remainders_overlap(one, other))
        return false;
    struct offsets gap = offsets_subtract(other.start, one.start);
    if (gap.stride)
        return (uint64_t)gap.base < one.bytes || gap.stride - (uint64_t)gap.base < other.bytes;
    return gap.base >= 0 ? (uint64_t)gap.base < one.bytes : (uint64_t)-gap.base < other.bytes;
}

size_t pointee_next(const struct pointee *pointee, size_t from)
{
    for (size_t word = from / 64; word < pointee->referents.count; word++) {
        uint64_t bits = pointee->referents.items[word];
        if (word == from / 64)
            bits &= UINT64_MAX << from % 64;
        if (bits)
            return 64 * word + (size_t)__builtin_ctzll(bits);
    }
    return SIZE_MAX;
}

static bool add_bits(struct pointee *into, size_t word, uint64_t bits)
{
    while (into->referents.count <= word)
        ARRAY_PUSH(&into->referents, 0);
    bool has_grown = bits & ~into->referents.items[word];
    into->referents.items[word] |= bits;
    return has_grown;
}

bool pointee_add(struct pointee *into, size_t referent)
{
    return add_bits(into, referent / 64, UINT64_C(1) << referent % 64);
}

struct extent pointee_extent(const struct pointee *pointee, uint64_t bytes)
{
    /* With a longer stride, the array may be a pool of structs, whose members can be told apart. */
    uint64_t stride = pointee->offsets.stride;
    bool is_dense = stride && stride < bytes + POINTER_BYTES;
    return is_dense && pointee->array.bytes ? pointee->array
                                            : (struct extent){pointee->offsets, bytes};
}

static struct extent join_arrays(struct extent one, struct extent other)
{
    if (!one.bytes || !other.bytes)
        return (struct extent){0};
    if (one.start.stride || other.start.stride)
        return (struct extent){offsets_join(one.start, other.start), MAX(one.bytes, other.bytes)};
    int64_t start = MIN(one.start.base, other.start.base),
            end = MAX(one.start.base + (int64_t)one.bytes, other.start.base + (int64_t)other.bytes);
    return (struct extent){{.base = start}, (uint64_t)(end - start)};
}

/* Of what a join has made of `old`. */
static bool is_coarser(struct offsets joined, struct offsets old)
{
    return joined.stride != old.stride || joined.period != old.period ||
           joined.remainders != old.remainders;
}

bool pointee_join(struct pointee *into, const struct pointee *from, struct offsets step)
{
    struct offsets old = into->offsets;
    struct extent old_array = into->array;
    if (pointee_has_object(from)) {
        into->array =
            pointee_has_object(into) ? join_arrays(into->array, from->array) : from->array;
        struct offsets moved = offsets_add(from->offsets, step);
        into->offsets = pointee_has_object(into) ? offsets_join(into->offsets, moved) : moved;
    }
    bool has_grown = is_coarser(into->offsets, old) || into->array.bytes != old_array.bytes ||
                     is_coarser(into->array.start, old_array.start);
    for (size_t word = 0; word < from->referents.count; word++)
        has_grown |= add_bits(into, word, from->referents.items[word]);
    return has_grown;
}
