#include "support/check.h"

#include <limits.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

static void map_agrees_with_a_plain_table(void **state)
{
    (void)state;
    static char keys[500];
    void *expected[COUNT(keys)] = {0};
    struct map map = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 50000; step++) {
        size_t i = next_random(&seed) % COUNT(keys);
        assert_ptr_equal(map_get(&map, &keys[i]), expected[i]);
        if (next_random(&seed) % 2) {
            expected[i] = &keys[next_random(&seed) % COUNT(keys)];
            assert_true(map_put(&map, &keys[i], expected[i]));
        } else {
            assert_ptr_equal(map_remove(&map, &keys[i]), expected[i]);
            expected[i] = NULL;
        }
    }
    map_free(&map);
}

static void array_survives_a_failed_push(void **state)
{
    (void)state;
    ARRAY(size_t) numbers = {0};
    do
        assert_true(ARRAY_PUSH(&numbers, numbers.count));
    while (numbers.count < numbers.capacity);
    alloc_fail_after(0);
    assert_false(ARRAY_PUSH(&numbers, 99));
    size_t expected = 0;
    ARRAY_FOR_EACH(number, &numbers)
        assert_int_equal(*number, expected++);
    assert_int_equal(expected, numbers.capacity);
    ARRAY_FREE(&numbers);
}

static void text_remembers_a_failure(void **state)
{
    (void)state;
    struct text text = {0};
    text_printf(&text, "%s-%d", "a", 1);
    assert_string_equal(text_string(&text), "a-1");
    alloc_fail_after(0);
    text_printf(&text, "%100d", 2);
    text_puts(&text, "b");
    assert_null(text_take(&text));
}

static void text_is_escaped_for_where_it_goes(void **state)
{
    (void)state;
    static const char bytes[] = "a\t\n\033\177<\"\\\0\303\251";
    static const char *const expected[] = {
        [ESCAPE_NAME] = "a\\x09\\x0a\\x1b\\x7f<\"\\\\x00\303\251",
        [ESCAPE_LINE] = "a\t\\x0a\\x1b\\x7f<\"\\\\x00\303\251",
        [ESCAPE_HTML] = "a\t\n\\x1b\\x7f&#60;&#34;\\\\x00\303\251",
        [ESCAPE_QUOTED] = "a\\x09\\n\\x1b\\x7f<\\\"\\\\\\x00\\xc3\\xa9",
    };
    for (enum escaping escaping = 0; escaping < COUNT(expected); escaping++) {
        struct text text = {0};
        text_escape(&text, escaping, bytes, sizeof bytes - 1);
        assert_string_equal(text_string(&text), expected[escaping]);
        text_free(&text);
    }
}

static void a_scope_closes_its_descriptor_and_keeps_errno(void **state)
{
    (void)state;
    int number;
    {
        OWNED_FD int fd = dup(STDERR_FILENO), stale = INT_MAX;
        assert_int_not_equal(fd, stale);
        number = fd;
        errno = EFBIG;
    }
    assert_int_equal(errno, EFBIG);
    assert_int_equal(close(number), -1);
}

static void each_owned_container_begins_with_its_block(void **state)
{
    (void)state;
    OWNED ARRAY(int) array = { 0 };
    OWNED struct text text = {0};
    OWNED struct map map = {0};
    assert_ptr_equal(&array, &array.items);
    assert_ptr_equal(&text, &text.bytes);
    assert_ptr_equal(&map, &map.entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_a_plain_table),
        cmocka_unit_test(array_survives_a_failed_push),
        cmocka_unit_test(text_remembers_a_failure),
        cmocka_unit_test(text_is_escaped_for_where_it_goes),
        cmocka_unit_test(a_scope_closes_its_descriptor_and_keeps_errno),
        cmocka_unit_test(each_owned_container_begins_with_its_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
