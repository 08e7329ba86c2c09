/* Sets of bytes, against an array of flags. */
#include <string.h>

#include "support/check.h"

#include "base/array.h"
#include "base/macros.h"
#include "launch/stretches.h"

enum { SIZE = 300, ROUNDS = 200, CHANGES = 30 };

static void expect_same(const struct stretches *set, const uint8_t *flags)
{
    uint8_t in_gap[SIZE] = {0};
    for (struct stretch gap = {0}; stretches_next_gap(set, SIZE, &gap);)
        memset(in_gap + gap.start, 1, gap.end - gap.start);
    for (size_t i = 0; i < SIZE; i++) {
        assert_int_equal(stretches_overlap(set, i, i + 1), flags[i]);
        assert_int_equal(in_gap[i], !flags[i]);
    }
}

static void test_random_changes(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint8_t flags[SIZE];
        for (size_t i = 0; i < SIZE; i++)
            flags[i] = (uint8_t)(i && rand_r(&seed) % 40 ? flags[i - 1] : rand_r(&seed) % 2);
        struct stretches set = {0};
        stretches_append_tagged(&set, flags, SIZE);
        for (unsigned i = 0; i < CHANGES; i++) {
            expect_same(&set, flags);
            size_t start = (size_t)rand_r(&seed) % SIZE, length = (size_t)rand_r(&seed) % 30;
            length = MIN(length, SIZE - start);
            bool is_added = i % 3 == 2;
            (is_added ? stretches_add : stretches_remove)(&set, start, start + length);
            memset(flags + start, is_added, length);
        }
        ARRAY_FREE(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
