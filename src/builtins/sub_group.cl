/* Sub-group shuffles, broadcasts, reductions and scans over T. A shuffle never stands in a branch
 * of ours: the lanes that skipped it would have nothing to offer. */
#include "builtins/combine.h"
#include "builtins/work_item.h"

INLINE T from_lane(T value, uint lane)
{
#if BITS(T) == 64
    return AS(T, __belay_shuffle64(AS(ulong, value), lane));
#else
    return AS(T, (UNSIGNED(T))__belay_shuffle32(AS(UNSIGNED(T), value), lane));
#endif
}

#define SHUFFLE(name, lane)                                                                        \
    BUILTIN T name(T x, uint y)                                                                    \
    {                                                                                              \
        return from_lane(x, lane);                                                                 \
    }
SHUFFLE(sub_group_shuffle, y)
SHUFFLE(sub_group_shuffle_xor, own_lane() ^ y)
SHUFFLE(sub_group_shuffle_up, own_lane() - y)
SHUFFLE(sub_group_shuffle_down, own_lane() + y)
SHUFFLE(sub_group_broadcast, y)
SHUFFLE(sub_group_non_uniform_broadcast, y)

#define FROM_LANE(i, unused) from_lane(x[i], lane)
#define VECTOR_BROADCAST_AT(N, name)                                                               \
    BUILTIN TN(N) name(TN(N) x, uint lane)                                                         \
    {                                                                                              \
        return BY_COMPONENT(T, N, FROM_LANE, );                                                    \
    }
FOR_VECTOR_WIDTHS(VECTOR_BROADCAST_AT, sub_group_broadcast)
FOR_VECTOR_WIDTHS(VECTOR_BROADCAST_AT, sub_group_non_uniform_broadcast)

BUILTIN T sub_group_broadcast_first(T x)
{
    return from_lane(x, __builtin_ctzg(__belay_ballot(1), 0));
}
SPREAD_1(sub_group_broadcast_first)

BUILTIN int sub_group_non_uniform_all_equal(T x)
{
    return __belay_ballot(x != sub_group_broadcast_first(x)) == 0;
}

/* With every work-item taking part, each lane looks twice as far down at each step. */
#define UNIFORM(op)                                                                                \
    BUILTIN T sub_group_scan_inclusive_##op(T x)                                                   \
    {                                                                                              \
        for (uint step = 1; step < lane_count(); step *= 2) {                                      \
            T below = from_lane(x, own_lane() - step);                                             \
            x = own_lane() >= step ? COMBINE_##op(below, x) : x;                                   \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    BUILTIN T sub_group_scan_exclusive_##op(T x)                                                   \
    {                                                                                              \
        T below = from_lane(sub_group_scan_inclusive_##op(x), own_lane() - 1);                     \
        return own_lane() > 0 ? below : IDENTITY_##op;                                             \
    }                                                                                              \
    BUILTIN T sub_group_reduce_##op(T x)                                                           \
    {                                                                                              \
        return from_lane(sub_group_scan_inclusive_##op(x), sub_group_item_count() - 1);            \
    }
UNIFORM(add)
UNIFORM(min)
UNIFORM(max)

/* -1 if there is none. */
INLINE int highest_lane(uint lanes)
{
    return 31 - __builtin_clzg(lanes, 32);
}

INLINE int previous_lane(uint lanes)
{
    return highest_lane(lanes & lanes_below(own_lane()));
}

INLINE uint own_cluster(uint size)
{
    return __belay_ballot(1) & lanes_below(size) << (own_lane() & -size);
}

/* With gaps, the `members` form a list from each lane to the one before, and each step doubles the
 * length of the links. */
#define NON_UNIFORM(op)                                                                            \
    static T scan_##op(T x, uint members)                                                          \
    {                                                                                              \
        int link = previous_lane(members);                                                         \
        for (uint step = 1; step < lane_count(); step *= 2) {                                      \
            T below = from_lane(x, link);                                                          \
            int further = __belay_shuffle32(link, link);                                           \
            x = link >= 0 ? COMBINE_##op(below, x) : x;                                            \
            link = link >= 0 ? further : link;                                                     \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    BUILTIN T sub_group_non_uniform_scan_inclusive_##op(T x)                                       \
    {                                                                                              \
        return scan_##op(x, __belay_ballot(1));                                                    \
    }                                                                                              \
    BUILTIN T sub_group_non_uniform_scan_exclusive_##op(T x)                                       \
    {                                                                                              \
        uint members = __belay_ballot(1);                                                          \
        T below = from_lane(scan_##op(x, members), previous_lane(members));                        \
        return previous_lane(members) >= 0 ? below : IDENTITY_##op;                                \
    }                                                                                              \
    BUILTIN T sub_group_clustered_reduce_##op(T x, uint size)                                      \
    {                                                                                              \
        uint members = own_cluster(size);                                                          \
        return from_lane(scan_##op(x, members), highest_lane(members));                            \
    }                                                                                              \
    BUILTIN T sub_group_non_uniform_reduce_##op(T x)                                               \
    {                                                                                              \
        uint members = __belay_ballot(1);                                                          \
        return from_lane(scan_##op(x, members), highest_lane(members));                            \
    }
NON_UNIFORM(add)
NON_UNIFORM(mul)
NON_UNIFORM(min)
NON_UNIFORM(max)

#if !IS_REAL(T)
NON_UNIFORM(and)
NON_UNIFORM(or)
NON_UNIFORM(xor)
#endif

#if BITS(T) == 32 && IS_SIGNED(T) && !IS_REAL(T)
#define LOGICAL_FORM(form, op)                                                                     \
    BUILTIN int sub_group_non_uniform_##form##_logical_##op(int predicate)                         \
    {                                                                                              \
        return sub_group_non_uniform_##form##_##op(predicate != 0) & 1;                            \
    }
#define LOGICAL(op)                                                                                \
    LOGICAL_FORM(reduce, op)                                                                       \
    LOGICAL_FORM(scan_inclusive, op)                                                               \
    LOGICAL_FORM(scan_exclusive, op)                                                               \
    BUILTIN int sub_group_clustered_reduce_logical_##op(int predicate, uint size)                  \
    {                                                                                              \
        return sub_group_clustered_reduce_##op(predicate != 0, size);                              \
    }
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
#endif
