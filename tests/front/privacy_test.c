/* What a program binary tells whoever gets it, and where reports find the rest. */
#include "base/file.h"
#include "front/building.h"

static const char first_line[] = "#include \"secret.h\" // a secret remark";
static const char header[] = "#define SECRET_FACTOR 3 // a secret header";

static struct program *compile(enum program_type type, const char *code, const char *options)
{
    scratch_write("secret.h", header);
    char *source = text_format("%s\n%s", first_line, code);
    char *all_options = text_format("-DSECRET_OPTION=5 %s", options);
    struct build_request request = request_of(source, all_options);
    request.type = type;
    struct program *program = expect_built(request, NULL);
    free(all_options);
    free(source);
    return program;
}

static const char kernel[] =
    "kernel void k(global int *a) { *a *= SECRET_FACTOR + SECRET_OPTION; }";

static bool tells(const struct program *program, const char *words)
{
    return memmem(program->binary, program->binary_bytes, words, strlen(words));
}

/* Takes the program. */
static struct program *through_binary(struct program *program, const char *readers_cache)
{
    struct program *copy;
    struct text log = {0};
    program_save_sources(program);
    setenv("XDG_CACHE_HOME", readers_cache, 1);
    assert_int_equal(program_from_binary(program->binary, program->binary_bytes, &copy, &log),
                     BUILD_OK);
    program_recall_sources(copy);
    setenv("XDG_CACHE_HOME", scratch_folder, 1);
    program_destroy(program);
    return copy;
}

static const char strangers_cache[] = "/dev/null/cache";

static void a_binary_holds_no_text_but_its_maker_finds_it(void **state)
{
    (void)state;
    struct program *program = compile(PROGRAM_EXECUTABLE, kernel, "");
    assert_false(tells(program, "a secret") || tells(program, "SECRET_"));
    assert_int_equal(scratch_count("belay/*.text"), 0);
    program = through_binary(program, scratch_folder);
    expect_line(program, PROGRAM_SOURCE_NAME, 1, first_line);
    expect_line(program, "secret.h", 1, header);
    program = through_binary(program, strangers_cache);
    expect_line(program, PROGRAM_SOURCE_NAME, 1, "(none)");
    program_destroy(program);
}

static void a_binary_for_debugging_holds_its_text(void **state)
{
    (void)state;
    struct program *program =
        through_binary(compile(PROGRAM_EXECUTABLE, kernel, "-g"), strangers_cache);
    expect_line(program, PROGRAM_SOURCE_NAME, 1, first_line);
    expect_line(program, "secret.h", 1, header);
    program_destroy(program);
}

/* Takes the inputs. */
static struct program *join(struct program *a, struct program *b)
{
    struct program *linked;
    struct text log = {0};
    assert_int_equal(program_link((const struct program *[]){a, b}, 2, NULL, &linked, &log),
                     BUILD_OK);
    expect_log(&log, NULL);
    program_destroy(a);
    program_destroy(b);
    return linked;
}

static const char helper[] = "int f(int x) { return x + 1; }";

static void a_link_shares_only_the_parts_that_were_built_for_debugging(void **state)
{
    (void)state;
    struct program *program =
        join(compile(PROGRAM_OBJECT, helper, ""), compile(PROGRAM_OBJECT, kernel, "-g"));
    assert_true(tells(program, kernel) && !tells(program, helper));
    program = through_binary(program, scratch_folder);
    expect_line(program, PROGRAM_SOURCE_NAME, 2, helper);
    program_destroy(program);
}

static void a_strangers_object_is_not_quoted_from_our_text(void **state)
{
    (void)state;
    struct program *program =
        join(through_binary(compile(PROGRAM_OBJECT, helper, ""), strangers_cache),
             compile(PROGRAM_OBJECT, kernel, ""));
    expect_line(program, PROGRAM_SOURCE_NAME, 2, "(none)");
    expect_line(program, PROGRAM_SOURCE_NAME "#2", 2, kernel);
    program_destroy(program);
}

static void a_binary_of_the_first_release_is_still_quoted(void **state)
{
    (void)state;
    struct text binary = {0}, log = {0};
    struct program *program;
    assert_true(file_read(FIXTURES "/stored-0.1.0.bin", 1 << 20, &binary));
    assert_int_equal(program_from_binary(binary.bytes, binary.length, &program, &log), BUILD_OK);
    program_recall_sources(program);
    expect_line(program, PROGRAM_SOURCE_NAME, 4, "global ulong base = 1000;");
    program_destroy(program);
    text_free(&binary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_binary_holds_no_text_but_its_maker_finds_it),
        SCRATCH_TEST(a_binary_for_debugging_holds_its_text),
        SCRATCH_TEST(a_link_shares_only_the_parts_that_were_built_for_debugging),
        SCRATCH_TEST(a_strangers_object_is_not_quoted_from_our_text),
        SCRATCH_TEST(a_binary_of_the_first_release_is_still_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
