/* Work-group collectives over T. Each work-item has a slot of the group's scratch memory. After a
 * collective's last barrier it reads only that slot or TOTAL_SLOT, which the next collective writes
 * only after its own first barrier, so two barriers are enough. */
#include "builtins/combine.h"
#include "builtins/work_item.h"

enum { TOTAL_SLOT = GROUP_SCRATCH_BYTES / 8 - 1, BROADCAST_SLOT = TOTAL_SLOT - 1 };

INLINE void put(size_t slot, T value)
{
    __belay_group_scratch()[slot] = AS(UNSIGNED(T), value);
}

INLINE T get(size_t slot)
{
    return AS(T, (UNSIGNED(T))__belay_group_scratch()[slot]);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)
{
    if (own_linear_id() == linear_in_group(x, y, z))
        put(BROADCAST_SLOT, value);
    __belay_barrier(CLK_LOCAL_MEM_FENCE);
    value = get(BROADCAST_SLOT);
    __belay_barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y)
{
    return work_group_broadcast(value, x, y, 0);
}

BUILTIN T work_group_broadcast(T value, size_t x)
{
    return work_group_broadcast(value, x, 0, 0);
}

/* The group runs on one thread, so one work-item's loop does the least work. `before` and `total`
 * are the combination of the slots before slot i, and with it. */
#define COLLECTIVE(name, op, keep, result_slot)                                                    \
    BUILTIN T name(T value)                                                                        \
    {                                                                                              \
        put(own_linear_id(), value);                                                               \
        __belay_barrier(CLK_LOCAL_MEM_FENCE);                                                      \
        if (own_linear_id() == 0) {                                                                \
            T total = IDENTITY_##op;                                                               \
            for (size_t i = 0; i < group_item_count(); i++) {                                      \
                T before = total, item = get(i);                                                   \
                total = COMBINE_##op(before, item);                                                \
                keep;                                                                              \
            }                                                                                      \
            put(TOTAL_SLOT, total);                                                                \
        }                                                                                          \
        __belay_barrier(CLK_LOCAL_MEM_FENCE);                                                      \
        return get(result_slot);                                                                   \
    }
#define COLLECTIVES(op)                                                                            \
    COLLECTIVE(work_group_reduce_##op, op, , TOTAL_SLOT)                                           \
    COLLECTIVE(work_group_scan_inclusive_##op, op, put(i, total), own_linear_id())                 \
    COLLECTIVE(work_group_scan_exclusive_##op, op, put(i, before), own_linear_id())

COLLECTIVES(add)
COLLECTIVES(min)
COLLECTIVES(max)

#if BITS(T) == 32 && IS_SIGNED(T) && !IS_REAL(T)
BUILTIN int work_group_all(int predicate)
{
    return work_group_reduce_min(predicate != 0);
}

BUILTIN int work_group_any(int predicate)
{
    return work_group_reduce_max(predicate != 0);
}
#endif
