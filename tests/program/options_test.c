#include <string.h>

#include "program/limits.h"
#include "program/options.h"
#include "support/check.h"

/* The words for Clang and then the folders, each in brackets; or the error. */
static void expect(const char *string, enum option_step step, const char *expected)
{
    struct options options;
    struct text got = {0};
    if (options_parse(string, step, &options, &got) == BUILD_OK) {
        ARRAY_FOR_EACH(arg, &options.clang_args)
            text_printf(&got, "[%s]", *arg);
        ARRAY_FOR_EACH(folder, &options.include_folders)
            text_printf(&got, "<%s>", *folder);
    }
    assert_string_equal(text_string(&got), expected);
    options_free(&options);
    text_free(&got);
}

static void splits_words_as_people_write_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {NULL, ""},
        {" \t\r\n", ""},
        {"-DA -D B=1\r\n-UC", "[-D][A][-D][B=1][-U][C]"},
        {"-DSQUARE(x)=((x)*(x))", "[-D][SQUARE(x)=((x)*(x))]"},
        {"-D \"ADD(a, b)=a + b\" -DX='1 + 2'", "[-D][ADD(a, b)=a + b][-D][X=1 + 2]"},
        {"-DNAME=\\\"text\\\"", "[-D][NAME=\"text\"]"},
        {"-DA=',' -DB=' ' -DC='\\n' -DD='\"'", "[-D][A=','][-D][B=' '][-D][C='\\n'][-D][D='\"']"},
        {"-I \"a b\" -I\"c d\" -I 'e f' -Ig\\ h", "<a b><c d><e f><g h>"},
        {"-I /home/o'neil -I C:\\cl\\x -I \"\"", "</home/o'neil><C:\\cl\\x>"},
        {"-cl-std=cl1.2 -w", "[-cl-std=CL1.2][-w]"},
        {"-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-arch sm_80 -O3 -fno-bin-source", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect(cases[i][0], STEP_COMPILE, cases[i][1]);
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    expect("-load plugin.so", STEP_COMPILE, "error: '-load' is not a build option\n");
    expect("-create-library", STEP_COMPILE, "error: '-create-library' is not a build option\n");
    expect("-DA", STEP_LINK, "error: '-DA' is not a link option\n");
    expect("-DA -I", STEP_COMPILE, "error: the option '-I' needs a value\n");
    expect("-D@file", STEP_COMPILE, "error: the value of '-D' may not start with @\n");
    expect("-I \"a", STEP_COMPILE, "error: a quote in the options is never closed\n");
    expect("-cl-std=CL4.0", STEP_COMPILE,
           "error: '-cl-std=CL4.0' is none of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0\n");
    expect("-enable-link-options", STEP_LINK,
           "error: '-enable-link-options' needs '-create-library'\n");
    expect("-create-library -enable-link-options", STEP_LINK, "");
}

static void refuses_options_past_the_limit(void **state)
{
    (void)state;
    static char spaces[LIMIT_OPTIONS_BYTES + 2];
    memset(spaces, ' ', LIMIT_OPTIONS_BYTES);
    expect(spaces, STEP_COMPILE, "");
    spaces[LIMIT_OPTIONS_BYTES] = ' ';
    expect(spaces, STEP_COMPILE, "error: the options are past the limit of 1 MiB\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_words_as_people_write_them),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(refuses_options_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
