/* Sub-group votes, ballots and masks. No sub-group is wider than a ballot's first word. */
#include "builtins/work_item.h"

#define VOTES(prefix)                                                                              \
    BUILTIN int prefix##_all(int predicate)                                                        \
    {                                                                                              \
        return __belay_ballot(!predicate) == 0;                                                    \
    }                                                                                              \
    BUILTIN int prefix##_any(int predicate)                                                        \
    {                                                                                              \
        return __belay_ballot(predicate) != 0;                                                     \
    }
VOTES(sub_group)
VOTES(sub_group_non_uniform)

BUILTIN int sub_group_elect(void)
{
    return (__belay_ballot(1) & lanes_below(own_lane())) == 0;
}

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return (uint4)(__belay_ballot(predicate), 0, 0, 0);
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    return ballot[index / 32 % 4] >> index % 32 & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return ballot.x >> own_lane() & 1;
}

#define BALLOT_SUMMARY(name, lanes, result)                                                        \
    BUILTIN uint sub_group_ballot_##name(uint4 ballot)                                             \
    {                                                                                              \
        uint bits = ballot.x & lanes_below(lanes);                                                 \
        return result;                                                                             \
    }
BALLOT_SUMMARY(bit_count, widest_sub_group(), __builtin_popcount(bits))
BALLOT_SUMMARY(inclusive_scan, own_lane() + 1, __builtin_popcount(bits))
BALLOT_SUMMARY(exclusive_scan, own_lane(), __builtin_popcount(bits))
BALLOT_SUMMARY(find_lsb, widest_sub_group(), __builtin_ctzg(bits, 32))
BALLOT_SUMMARY(find_msb, widest_sub_group(), 31 - __builtin_clzg(bits, 32))

#define MASK(relation, first, end)                                                                 \
    BUILTIN uint4 get_sub_group_##relation##_mask(void)                                            \
    {                                                                                              \
        return (uint4)(lanes_below(end) & ~lanes_below(first), 0, 0, 0);                           \
    }
MASK(eq, own_lane(), own_lane() + 1)
MASK(ge, own_lane(), widest_sub_group())
MASK(gt, own_lane() + 1, widest_sub_group())
MASK(le, 0, own_lane() + 1)
MASK(lt, 0, own_lane())
