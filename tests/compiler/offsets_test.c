/* The offsets of the points-to analysis, against single offsets that are worked out beside them. */
#include <stdbool.h>

#include "compiler/analysis/pointee.h"
#include "support/check.h"

struct sample {
    struct offsets all;
    int64_t one; /* of them */
};

static int64_t random_between(uint64_t *seed, int64_t low, int64_t high)
{
    return low + (int64_t)(next_random(seed) % (uint64_t)(high - low + 1));
}

static struct sample random_sample(uint64_t *seed, unsigned depth)
{
    static const uint64_t strides[] = {0, 0, 8, 12, 24, 24, 48, 64, 72};
    if (!depth) {
        int64_t base = 4 * random_between(seed, -8, 8);
        uint64_t stride = strides[next_random(seed) % (sizeof strides / sizeof *strides)];
        return (struct sample){
            offsets_add((struct offsets){.base = base}, (struct offsets){.stride = stride}),
            base + random_between(seed, -2, 2) * (int64_t)stride};
    }
    struct sample left = random_sample(seed, depth - 1), right = random_sample(seed, depth - 1);
    switch (next_random(seed) % 4) {
    case 0:
        return (struct sample){offsets_add(left.all, right.all), left.one + right.one};
    case 1:
        return (struct sample){offsets_subtract(left.all, right.all), left.one - right.one};
    default:
        return (struct sample){offsets_join(left.all, right.all),
                               next_random(seed) % 2 ? left.one : right.one};
    }
}

static void no_overlap_is_missed(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned i = 0; i < 200000; i++) {
        struct sample one = random_sample(&seed, i % 3), other = random_sample(&seed, i / 3 % 3);
        int64_t bytes = random_between(&seed, 1, 16), other_bytes = random_between(&seed, 1, 16);
        struct extent extent = {one.all, (uint64_t)bytes};
        assert_true(extents_overlap(extent, (struct extent){{.base = one.one}, 1}));
        if (one.one < other.one + other_bytes && other.one < one.one + bytes)
            assert_true(extents_overlap(extent, (struct extent){other.all, (uint64_t)other_bytes}));
    }
}

static void two_members_are_told_from_a_third(void **state)
{
    (void)state;
    struct offsets less = {.stride = 24}, more = {.base = 8, .stride = 24};
    struct extent links = {offsets_join(less, more), 8};
    assert_false(extents_overlap(links, (struct extent){{.base = 16, .stride = 24}, 8}));
    assert_true(extents_overlap(links, (struct extent){{.base = 12, .stride = 24}, 8}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_overlap_is_missed),
        cmocka_unit_test(two_members_are_told_from_a_third),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
