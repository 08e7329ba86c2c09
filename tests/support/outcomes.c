/* A cmocka program for skips_test.py. Each letter of its argument adds a test that passes (p),
 * fails (f) or is skipped (s). */
#include <string.h>

#include "support/check.h"

static void act(void **letter)
{
    if (*(char *)*letter == 's')
        skip();
    assert_int_equal(*(char *)*letter, 'p');
}

int main(int argc, char **argv)
{
    if (argc != 2 || !*argv[1])
        return 2;
    struct CMUnitTest tests[strlen(argv[1])];
    for (size_t i = 0; argv[1][i]; i++)
        tests[i] = (struct CMUnitTest){"act", act, .initial_state = &argv[1][i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
