/* The host's formatter by itself, then printf from a kernel. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cpu/printf.h"
#include "device.h"
#include "program/printf_args.h"
#include "support/check.h"

enum { NO_LIMIT = 1 << 20 };

static const char forbidden[] = "secret";
static struct text args;

static size_t measure(void *context, const char *string, size_t limit_bytes)
{
    (void)context;
    return string == forbidden ? SIZE_MAX : strnlen(string, MIN(limit_bytes, NO_LIMIT));
}

static void add(enum printf_class item_class, size_t item_bytes, const void *items, size_t size)
{
    struct printf_arg header = {(uint16_t)item_class, (uint16_t)item_bytes,
                                (uint32_t)(size / item_bytes)};
    text_append(&args, &header, sizeof header);
    text_append(&args, items, size);
    text_append(&args, &(uint64_t){0}, -size % PRINTF_ARG_ALIGNMENT);
}

#define ADD(item_class, type, ...)                                                                 \
    add(item_class, sizeof(type), (const void *)(type[]){__VA_ARGS__},                             \
        sizeof((type[]){__VA_ARGS__}))
#define INT(...) ADD(PRINTF_INTEGER, int, __VA_ARGS__)
#define STRING(string) ADD(PRINTF_POINTER, uintptr_t, (uintptr_t)(string))

/* Uses up the arguments that were added. */
static void expect(const char *format, const char *output, int result)
{
    struct text out = {0};
    struct printf_call call = {format, args.bytes, args.length, measure, NULL};
    assert_int_equal(printf_format(&call, NO_LIMIT, &out), result);
    assert_string_equal(text_string(&out), output);
    text_free(&out);
    text_free(&args);
}

static void formats_scalars_as_c_does(void **state)
{
    (void)state;
    INT(-42), INT(-1), INT(255), INT(0x1ff), INT('x');
    expect("%+06d|%u|%#-6x|%hhd|%3c|%%", "-00042|4294967295|0xff  |-1|  x|%", 0);
    ADD(PRINTF_INTEGER, int64_t, INT64_MIN), ADD(PRINTF_FLOAT, double, 1234.5678);
    expect("%ld %10.2e", "-9223372036854775808   1.23e+03", 0);
    STRING("belay"), STRING("belay"), STRING(NULL), INT(-4), INT(7), STRING(0x10);
    expect("%-7s|%5.2s|%s|%*d|%p", "belay  |   be|(null)|7   |0x10", 0);
}

static void formats_vectors(void **state)
{
    (void)state;
    ADD(PRINTF_FLOAT, float, 1, 2.5F, -3), ADD(PRINTF_INTEGER, int8_t, -1, 16);
    expect("%.1v3hlf %#v2hhx", "1.0,2.5,-3.0 0xff,0x10", 0);
    ADD(PRINTF_FLOAT, uint16_t, 0x3c00, 0xfc00, 0x0001, 0x7bff);
    expect("%v4hg", "1,-inf,5.96046e-08,65504", 0);
}

static void shows_a_conversion_that_does_not_fit_its_argument(void **state)
{
    (void)state;
    INT(1), ADD(PRINTF_FLOAT, double, 2), INT(3), INT(4, 5), STRING("text"), INT(6), INT(7);
    expect("%s %d %f %v4hld %n %99999999999d %d %d %", "%s %d %f %v4hld %n %99999999999d 7 %d %",
           -1);
}

static void reads_only_strings_that_the_caller_allows(void **state)
{
    (void)state;
    STRING(forbidden);
    expect("[%s]", "[%s]", -1);
    expect(forbidden, "", -1);
}

static void drops_a_call_that_passes_the_limit(void **state)
{
    (void)state;
    struct text out = {0};
    struct printf_call call = {.format = "four", .measure_string = measure};
    assert_int_equal(printf_format(&call, 7, &out), 0);
    assert_int_equal(printf_format(&call, 7, &out), -1);
    assert_string_equal(text_string(&out), "four");
    text_free(&out);
}

static void survives_random_formats_and_arguments(void **state)
{
    (void)state;
    static const char letters[] = "%%%%%-+ #0123.*vvhhldiuxfgacsnp";
    uint64_t seed = 4;
    for (int round = 0; round < 20000; round++) {
        char format[12] = {0};
        for (size_t i = 0; i + 1 < sizeof format; i++)
            format[i] = letters[next_random(&seed) % strlen(letters)];
        INT(round % 50), ADD(PRINTF_FLOAT, float, 1, 2), STRING("s"), INT(1, 2, 3);
        struct text out = {0};
        struct printf_call call = {format, args.bytes, next_random(&seed) % (args.length + 1),
                                   measure, NULL};
        int result = printf_format(&call, 100, &out);
        assert_true(result == 0 || result == -1);
        assert_in_range(out.length, 0, 100);
        text_free(&out);
        text_free(&args);
    }
}

static void a_kernel_prints_for_the_work_items_that_ask(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(global int *results) { int i = get_global_id(0); if (i == 5)\n"
        "  results[0] = printf(\"%d %s %.2f %v3hhu %.1v2hf\\n\", i, \"of\", i / 4.0f,\n"
        "                      (uchar3)(1, 2, i), (half2)(i, 0.5h)); }";
    int capture = memfd_create("printf", 0);
    assert_int_equal(fflush(stdout), 0);
    int saved = fcntl(STDOUT_FILENO, F_DUPFD, 0);
    assert_return_code(dup2(capture, STDOUT_FILENO), 0);
    int results[] = {1};
    DEVICE_RUN(source, ITEMS(20), WHOLE(results));
    assert_int_equal(fflush(stdout), 0);
    assert_return_code(dup2(saved, STDOUT_FILENO), 0);
    close(saved);

    struct text out = {0};
    assert_int_equal(lseek(capture, 0, SEEK_SET), 0);
    assert_true(file_read_fd(capture, NO_LIMIT, &out));
    assert_string_equal(text_string(&out), "5 of 1.25 1,2,5 5.0,0.5\n");
    assert_int_equal(results[0], 0);
    text_free(&out);
    close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_scalars_as_c_does),
        cmocka_unit_test(formats_vectors),
        cmocka_unit_test(shows_a_conversion_that_does_not_fit_its_argument),
        cmocka_unit_test(reads_only_strings_that_the_caller_allows),
        cmocka_unit_test(drops_a_call_that_passes_the_limit),
        cmocka_unit_test(survives_random_formats_and_arguments),
        cmocka_unit_test_setup_teardown(a_kernel_prints_for_the_work_items_that_ask, device_set_up,
                                        opencl_tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
