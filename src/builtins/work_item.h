/* A work-item's place in its work-group and sub-group. */
#ifndef BELAY_BUILTINS_WORK_ITEM_H
#define BELAY_BUILTINS_WORK_ITEM_H

#include "builtins/overloads.h"
#include "builtins/primitives.h"

INLINE size_t linear_in_group(size_t x, size_t y, size_t z)
{
    return (z * __belay_query(QUERY_LOCAL_SIZE, 1) + y) * __belay_query(QUERY_LOCAL_SIZE, 0) + x;
}

INLINE size_t own_linear_id(void)
{
    return linear_in_group(__belay_query(QUERY_LOCAL_ID, 0), __belay_query(QUERY_LOCAL_ID, 1),
                           __belay_query(QUERY_LOCAL_ID, 2));
}

INLINE size_t group_item_count(void)
{
    return __belay_query(QUERY_LOCAL_SIZE, 0) * __belay_query(QUERY_LOCAL_SIZE, 1) *
           __belay_query(QUERY_LOCAL_SIZE, 2);
}

INLINE uint lane_count(void)
{
    return (uint)__belay_query(QUERY_SUB_GROUP_WIDTH, 0);
}

INLINE uint own_lane(void)
{
    return (uint)__belay_query(QUERY_LANE, 0);
}

INLINE uint own_sub_group(void)
{
    return (uint)__belay_query(QUERY_SUB_GROUP_ID, 0);
}

INLINE uint enqueued_item_count(void)
{
    return (uint)(__belay_query(QUERY_ENQUEUED_LOCAL_SIZE, 0) *
                  __belay_query(QUERY_ENQUEUED_LOCAL_SIZE, 1) *
                  __belay_query(QUERY_ENQUEUED_LOCAL_SIZE, 2));
}

/* The lanes of this sub-group that hold a work-item. */
INLINE uint sub_group_item_count(void)
{
    return __builtin_elementwise_min(lane_count(),
                                     (uint)group_item_count() - own_sub_group() * lane_count());
}

/* The most work-items that any sub-group of the launch holds. */
INLINE uint widest_sub_group(void)
{
    return __builtin_elementwise_min(lane_count(), enqueued_item_count());
}

/* A bit for each lane below `count`, which is at most 32. */
INLINE uint lanes_below(uint count)
{
    return count >= 32 ? UINT_MAX : (1U << count) - 1;
}

#endif
