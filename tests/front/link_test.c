#include "front/building.h"

static struct program *compile(const char *source)
{
    struct build_request request = request_of(source, NULL);
    request.type = PROGRAM_OBJECT;
    return expect_built(request, NULL);
}

/* Takes the inputs. NULL where `error` is expected. */
static struct program *join(struct program *a, struct program *b, const char *options,
                            const char *error)
{
    const struct program *inputs[] = {a, b};
    struct program *linked;
    struct text log = {0};
    enum build_status status = program_link(inputs, b ? 2 : 1, options, &linked, &log);
    expect_log(&log, error);
    assert_int_equal(status, error ? BUILD_FAILED : BUILD_OK);
    program_destroy(a);
    program_destroy(b);
    return linked;
}

static const char caller[] = "int f(int); kernel void k(global int *a) { *a = f(*a); }";
static const char middle[] = "int g(int); int f(int x) { return g(x); }";
static const char leaf[] = "int g(int x) { return x + get_local_id(0); }";

static void links_objects_and_libraries(void **state)
{
    (void)state;
    struct program *library = join(compile(middle), compile(leaf), "-create-library", NULL);
    assert_int_equal(library->type, PROGRAM_LIBRARY);
    struct program *program = join(compile(caller), library, NULL, NULL);
    assert_int_equal(program->type, PROGRAM_EXECUTABLE);
    assert_int_equal(program->kernel_count, 1);
    assert_true(program->kernels->sees_groups);
    expect_line(program, PROGRAM_SOURCE_NAME, 1, caller);
    expect_line(program, PROGRAM_SOURCE_NAME "#3", 1, middle);
    expect_line(program, PROGRAM_SOURCE_NAME "#2", 1, leaf);
    program_destroy(program);
}

static void names_missing_and_doubled_functions(void **state)
{
    (void)state;
    join(compile(caller), compile(middle), NULL, "'g'");
    join(compile(leaf), compile(leaf), NULL, "'g': symbol multiply defined");
}

static void names_a_call_that_does_not_match_its_definition(void **state)
{
    (void)state;
    join(compile(caller), compile("float f(float x, float y) { return x * y; }"), NULL,
         "program.cl:1:49: error: this call of 'f' does not match its definition");
}

static void keeps_what_kernels_reach_of_a_lone_object(void **state)
{
    (void)state;
    struct program *program =
        join(compile("int nowhere(int); int unused(int x) { return nowhere(x); }\n"
                     "inline int f(int x) { return get_local_id(0); }\n"
                     "kernel void k(global int *a) { *a = f(*a); }"),
             NULL, NULL, NULL);
    assert_true(program->kernels->sees_groups);
    program_destroy(program);
}

static void links_objects_that_pass_images(void **state)
{
    (void)state;
    static const char width[] = "int f(image2d_t image) { return get_image_width(image); }";
    static const char user[] = "int f(image2d_t);\n"
                               "kernel void k(global int *a, image2d_t image) { *a = f(image); }";
    struct program *program = join(compile(user), compile(width), NULL, NULL);
    assert_int_equal(program->kernels->args[1].arg_class, ARG_IMAGE);
    program_destroy(program);
}

static void lets_objects_share_an_inline_function(void **state)
{
    (void)state;
    program_destroy(join(compile("inline int h() { return 1; } int f(int x) { return h(); }"),
                         compile("inline int h() { return 1; } int f(int);\n"
                                 "kernel void k(global int *a) { *a = f(h()); }"),
                         NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(links_objects_and_libraries),
        SCRATCH_TEST(names_missing_and_doubled_functions),
        SCRATCH_TEST(names_a_call_that_does_not_match_its_definition),
        SCRATCH_TEST(keeps_what_kernels_reach_of_a_lone_object),
        SCRATCH_TEST(links_objects_that_pass_images),
        SCRATCH_TEST(lets_objects_share_an_inline_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
