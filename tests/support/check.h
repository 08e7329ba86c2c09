/* cmocka, with the headers that it needs first. */
#ifndef BELAY_TESTS_CHECK_H
#define BELAY_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* By itself cmocka exits with 0 after a skip, and with the number of failures, which may read as a
 * skip or wrap to 0. With these, a group gives 0, 1, or 77 if it passed but for a skip. */
enum { TEST_SKIPPED = 77 };
__attribute__((weak)) int tests_skipped;

static inline int test_status(int failures)
{
    return failures ? 1 : tests_skipped ? TEST_SKIPPED : 0;
}

#undef skip
#define skip() (tests_skipped++, _skip(__FILE__, __LINE__))
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, set_up, tear_down)                                           \
    test_status(cmocka_run_group_tests_name(#tests, tests, set_up, tear_down))

/* SplitMix64: the next number of the sequence that `state` was seeded for. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

#endif
