/* Work-item functions, barriers and fences: what nearly every kernel needs. */
#include "builtins/work_item.h"

/* All three are asked first. PoCL 7 miscompiles a checked kernel that asks each in its own branch.
 */
#define QUERY(name, what, otherwise)                                                               \
    BUILTIN size_t name(uint dim)                                                                  \
    {                                                                                              \
        size_t x = __belay_query(what, 0), y = __belay_query(what, 1);                             \
        size_t z = __belay_query(what, 2), answer = otherwise;                                     \
        answer = dim == 0 ? x : answer;                                                            \
        answer = dim == 1 ? y : answer;                                                            \
        return dim == 2 ? z : answer;                                                              \
    }

QUERY(get_global_id, QUERY_GLOBAL_ID, 0)
QUERY(get_local_id, QUERY_LOCAL_ID, 0)
QUERY(get_group_id, QUERY_GROUP_ID, 0)
QUERY(get_global_offset, QUERY_GLOBAL_OFFSET, 0)
QUERY(get_global_size, QUERY_GLOBAL_SIZE, 1)
QUERY(get_local_size, QUERY_LOCAL_SIZE, 1)
QUERY(get_enqueued_local_size, QUERY_ENQUEUED_LOCAL_SIZE, 1)
QUERY(get_num_groups, QUERY_GROUP_COUNT, 1)

BUILTIN size_t get_global_linear_id(void)
{
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void)
{
    return own_linear_id();
}

INLINE uint count_sub_groups(size_t item_count)
{
    return ((uint)item_count + lane_count() - 1) / lane_count();
}

#define ANSWER(name, value)                                                                        \
    BUILTIN uint name(void)                                                                        \
    {                                                                                              \
        return value;                                                                              \
    }
ANSWER(get_work_dim, (uint)__belay_query(QUERY_WORK_DIM, 0))
ANSWER(get_sub_group_size, sub_group_item_count())
ANSWER(get_max_sub_group_size, widest_sub_group())
ANSWER(get_num_sub_groups, count_sub_groups(group_item_count()))
ANSWER(get_enqueued_num_sub_groups, count_sub_groups(enqueued_item_count()))
ANSWER(get_sub_group_id, own_sub_group())
ANSWER(get_sub_group_local_id, own_lane())

/* A work-group runs on one thread, so only wider scopes need the processor to keep order. */
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    if (order == memory_order_relaxed)
        return;
    if (flags == CLK_LOCAL_MEM_FENCE ||
        (scope != memory_scope_device && scope != memory_scope_all_svm_devices))
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    else if (order == memory_order_seq_cst)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

/* The spec gives these work-group scope, but old programs use them between work-groups. */
#define FENCE(name)                                                                                \
    BUILTIN void name(cl_mem_fence_flags flags)                                                    \
    {                                                                                              \
        atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);                  \
    }

FENCE(mem_fence)
FENCE(read_mem_fence)
FENCE(write_mem_fence)

#define BARRIER(name, primitive)                                                                   \
    BUILTIN void name(cl_mem_fence_flags flags)                                                    \
    {                                                                                              \
        primitive(flags);                                                                          \
    }
#define SCOPED_BARRIER(name, primitive)                                                            \
    BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope)                                \
    {                                                                                              \
        if (scope == memory_scope_device || scope == memory_scope_all_svm_devices)                 \
            __atomic_thread_fence(__ATOMIC_ACQ_REL);                                               \
        primitive(flags);                                                                          \
    }

BARRIER(barrier, __belay_barrier)
BARRIER(work_group_barrier, __belay_barrier)
BARRIER(sub_group_barrier, __belay_sub_group_barrier)
SCOPED_BARRIER(work_group_barrier, __belay_barrier)
SCOPED_BARRIER(sub_group_barrier, __belay_sub_group_barrier)

/* Each work-item has done its share of a copy by the time it waits. */
#define WAIT_GROUP_EVENTS(space)                                                                   \
    BUILTIN void wait_group_events(int count, space event_t *events)                               \
    {                                                                                              \
        __belay_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                               \
    }

WAIT_GROUP_EVENTS(private)
WAIT_GROUP_EVENTS(generic)
