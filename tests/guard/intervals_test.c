/* Sets of intervals, against a search of every node. */
#include <stdbool.h>

#include "guard/intervals.h"
#include "support/check.h"

enum { NODES = 300, STEPS = 20000, SPACE = 1000 };

static bool overlaps(const struct interval *node, uintptr_t start, uintptr_t end)
{
    return node->set && node->start < end && start < node->end;
}

static void a_search_gives_each_overlap_once_and_in_order(void **state)
{
    (void)state;
    static struct interval nodes[NODES];
    static struct intervals set;
    uint64_t seed = 1;
    for (int step = 0; step < STEPS; step++) {
        struct interval *changed = &nodes[next_random(&seed) % NODES];
        uintptr_t start = next_random(&seed) % SPACE;
        intervals_remove(changed);
        intervals_insert(&set, changed, start,
                         start + 1 + next_random(&seed) % (step % 8 ? 9 : 99));

        start = next_random(&seed) % SPACE;
        uintptr_t end = start + 1 + next_random(&seed) % 20, previous = 0;
        size_t expected = 0, found = 0;
        for (size_t i = 0; i < NODES; i++)
            expected += overlaps(&nodes[i], start, end);
        INTERVALS_FOR_EACH(node, &set, start, end) {
            assert_true(overlaps(node, start, end) && node->start >= previous);
            previous = node->start;
            found++;
            if (next_random(&seed) % 8 == 0)
                intervals_remove(node);
        }
        assert_int_equal(found, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_gives_each_overlap_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
