/* Source as people write it, and what can never be compiled. */
#include <sys/stat.h>

#include "front/building.h"
#include "program/features.h"
#include "program/limits.h"

static void takes_source_as_editors_save_it(void **state)
{
    (void)state;
    static const char source[] = "\xef\xbb\xbf// Gr\xf6\xdf"
                                 "e\r\n"
                                 "#define ONE \\\r\n 1\r\n\0"
                                 "\xef\xbb\xbfkernel void k(global int *a) { *a = ONE; }\r\n";
    struct build_request request = request_of("", NULL);
    request.source = (struct source_file){NULL, source, sizeof source};
    struct program *program = expect_built(request, NULL);
    assert_int_equal(program->kernels->line, 4);
    expect_line(program, PROGRAM_SOURCE_NAME, 4, "kernel void k(global int *a) { *a = ONE; }");
    program_destroy(program);
    program = build("", NULL);
    assert_int_equal(program->kernel_count, 0);
    program_destroy(program);
}

static void only_warns_of_old_habits(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"kernel void k(global int *a) { global float *f = a; }", "warning: incompatible pointer"},
        {"kernel void k(global int *a) { long n = a; }", "warning: incompatible pointer to int"},
        {"__attribute__((num_simd_work_items(4))) kernel void k() {}",
         "warning: unknown attribute"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        program_destroy(expect_built(request_of(cases[i][0], NULL), cases[i][1]));
        program_destroy(expect_built(request_of(cases[i][0], NULL), cases[i][1])); /* cached */
        program_destroy(build(cases[i][0], "-w"));
        expect_refused(request_of(cases[i][0], "-Werror"), "error: ");
    }
    program_destroy(build("inline int f(void) { return 1; } static int g(void) { return 2; }\n"
                          "kernel void k(global int *a) { *a = f() + g(); }",
                          "-cl-std=CL1.1 -cl-opt-disable"));
}

static void defines_the_macros_of_this_device_alone(void **state)
{
    (void)state;
    struct text source = {0};
    struct feature_list lists[] = {features_extensions(), features_language()};
    for (size_t list = 0; list < COUNT(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++)
            text_printf(&source, "#ifndef %1$s\n#error %1$s\n#endif\n", lists[list].items[i].name);
    text_puts(&source, "#if __SPIR__ || __SPIR64__ || __opencl_c_pipes || cl_intel_subgroups || "
                       "cl_khr_subgroups || __OPENCL_VERSION__ != 300 || !__IMAGE_SUPPORT__\n"
                       "#error wrong\n#endif\n");
    program_destroy(build(text_string(&source), "-cl-std=CL3.0"));
    text_free(&source);
    program_destroy(build("#if __OPENCL_C_VERSION__ != 120\n#error wrong\n#endif", NULL));
}

static void finds_headers_on_disk_and_embedded(void **state)
{
    (void)state;
    assert_int_equal(mkdir("a b", 0700), 0);
    scratch_write("a b/disk.h", "#define DISK 1\n");
    scratch_write("a b/both.h", "#error the embedded header comes first\n");
    struct source_file headers[] = {file_of("both.h", "#define BOTH 2"),
                                    file_of("both.h", "#error the first one counts"),
                                    file_of("x/y.h", "#include \"../both.h\"\n#include \"z.h\""),
                                    file_of("x/z.h", "#define Z 3")};
    struct build_request request =
        request_of("#include <disk.h>\n#include <both.h>\n#include \"x/y.h\"\n"
                   "kernel void k(global int *a) { *a = TWICE(DISK + BOTH + Z); }",
                   "-I \"a b\" -DTWICE(x)=2*(x)");
    request.headers = headers;
    request.header_count = COUNT(headers);
    struct program *program = expect_built(request, NULL);
    assert_int_equal(unlink("a b/disk.h"), 0);
    expect_line(program, "a b/disk.h", 1, "#define DISK 1");
    expect_line(program, "./x/z.h", 1, "#define Z 3");
    assert_int_equal(scratch_count("belay/*.build"), 1);
    program_destroy(program);
}

/* The root has no parent, and "../a.h" would be "a.h" there. */
static void keeps_embedded_headers_apart_in_any_folder(void **state)
{
    (void)state;
    struct source_file headers[] = {file_of("../a.h", "int a;"),
                                    file_of("../../a.h", "int b;"),
                                    file_of("a.h", "int c;"),
                                    file_of("./x/../d.h", "int d;"),
                                    file_of("../x/e.h", "#include \"f.h\""),
                                    file_of("../x/f.h", "int e;"),
                                    file_of("/nowhere/g.h", "int g;"),
                                    file_of("x//h.h", "int h;")};
    struct text source = {0};
    text_puts(&source, "kernel void k(global int *out) {\n");
    for (size_t i = 0; i < COUNT(headers); i++)
        if (strcmp(headers[i].name, "../x/f.h") != 0)
            text_printf(&source, i % 2 ? "#include <%s>\n" : "#include \"%s\"\n", headers[i].name);
    text_puts(&source, "*out = (a = b = c = d = e = g = h = 1); }");
    const char *const folders[] = {scratch_folder, "/"}, *const options[] = {"-DONE", "-DTWO"};
    for (size_t i = 0; i < COUNT(folders); i++) {
        assert_int_equal(chdir(folders[i]), 0);
        struct build_request request = request_of(source.bytes, options[i]);
        request.headers = headers;
        request.header_count = COUNT(headers);
        struct program *program = expect_built(request, NULL);
        expect_line(program, "./../../a.h", 1, "int b;");
        program_destroy(program);
    }
    text_free(&source);
}

static void includes_a_file_that_has_the_sources_name(void **state)
{
    (void)state;
    static const char source[] = "#include \"program.cl\"";
    struct source_file header = file_of("program.cl", "kernel void embedded() {}");
    assert_int_equal(mkdir("kernels", 0700), 0);
    scratch_write("kernels/program.cl", "kernel void stored() {}");
    for (size_t count = 0; count < 2; count++) {
        struct build_request request = request_of(source, "-I kernels");
        request.headers = &header;
        request.header_count = count;
        struct program *program = expect_built(request, NULL);
        assert_string_equal(program->kernels->name, count ? "embedded" : "stored");
        expect_line(program, "program.cl#1", 1, source);
        program_destroy(program);
    }
}

static void says_why_a_program_can_never_run(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nkernel void k() { oops; }", "program.cl:2:19: error: use of undeclared identifier"},
        {"int f(int); kernel void k(global int *a) { *a = f(1); }", "'f'"},
        {"extern constant int c; kernel void k(global int *a) { *a = c; }",
         "error: the variable 'c' is defined nowhere"},
        {"void f(); void g() { f(); }\nvoid f() { g(); } kernel void k() { f(); }", "recursive"},
        {"typedef struct { global int *p; } view;\n"
         "int f(view *v, int n) { view w = *v; return n ? f(&w, n - 1) : *w.p; }\n"
         "kernel void k(global int *a) { view v = {a}; *a = f(&v, *a); }",
         "recursive"},
        {"kernel void k() { __asm__ volatile(\"\"); }", "program.cl:1:19: error: inline assembly"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refused(request_of(cases[i][0], NULL), cases[i][1]);
    program_destroy(build("int f(int); int unused() { return f(1); } kernel void k() {}", NULL));
}

static void names_the_limit_that_is_passed(void **state)
{
    (void)state;
    struct text source = {0};
    text_puts(&source, "void f0(global int *a) { ++*a; }\n");
    for (int i = 0; i < 70; i++)
        text_printf(&source, "void f%d(global int *a) { f%d(a); f%d(a); }\n", i + 1, i, i);
    text_puts(&source, "kernel void k(global int *a) { f70(a); }");
    expect_refused(request_of(text_string(&source), NULL), "limit of 16777216 instructions");
    text_free(&source);

    text_puts(&source, "constant int deep = ");
    for (int i = 0; i < 100000; i++)
        text_puts(&source, "(");
    expect_refused(request_of(text_string(&source), NULL),
                   "nesting level exceeded maximum of 2048");
    text_free(&source);

    struct build_request request = request_of("", NULL);
    char *huge = calloc(LIMIT_SOURCE_BYTES + 1, 1);
    request.source = (struct source_file){NULL, huge, LIMIT_SOURCE_BYTES + 1};
    expect_refused(request, "past the limit of 64 MiB");
    free(huge);
}

/* A kernel that has `line` on each of `count` lines, from the second on. */
static struct build_request repeating(const char *before, const char *line, int count,
                                      const char *after)
{
    static struct text source;
    text_free(&source);
    text_printf(&source, "kernel void k(global int *a, int x) { %s\n", before);
    for (int i = 0; i < count; i++)
        text_printf(&source, "%s\n", line);
    text_printf(&source, "%s }", after);
    return request_of(text_string(&source), NULL);
}

static void refuses_what_would_take_minutes(void **state)
{
    (void)state;
    static const char *const nests[] = {"if (x)", "if (x) { x++; } else", "for (;;)",
                                        "if (x) do x++; while (x); else"};
    for (size_t i = 0; i < COUNT(nests); i++)
        expect_refused(repeating("", nests[i], 300000, ";"), "past the limit of 16384 levels");
    expect_refused(repeating("", "if (x)", LIMIT_NESTED_STATEMENTS + 1, ";"),
                   "program.cl:16386: error: statements are nested");
    expect_refused(repeating("*a = 0", "+ max(x, -1)", LIMIT_EXPRESSION_OPERATORS, ";"),
                   "program.cl:131073: error: this expression is past the limit of 131072");
}

static void takes_sources_that_are_only_long(void **state)
{
    (void)state;
    enum { MANY = LIMIT_EXPRESSION_OPERATORS + 1 };
    program_destroy(expect_built(repeating("\n#if 0", "if (x)", MANY, "#endif\n"), NULL));
    program_destroy(expect_built(repeating("\n#define NO(x)\nNO(", "+ x", MANY, ")"), NULL));
    program_destroy(expect_built(repeating("/*", "if (x)", MANY, "*/"), NULL));
    program_destroy(expect_built(repeating("constant char s[] =", "\"1+1\"", MANY, ";"), NULL));
    program_destroy(expect_built(repeating("constant int t[] = {", "1 + 1,", MANY, "};"), NULL));
    program_destroy(expect_built(
        repeating("", "if (0) do {} while (0); else if (0) {}", LIMIT_NESTED_STATEMENTS + 1, ""),
        NULL));
}

static void names_the_initialiser_that_clang_fails_on(void **state)
{
    (void)state;
    expect_refused(request_of("kernel void k() { event_t events[2] = {0, 0}; }", NULL),
                   "write {} for all zeros");
    program_destroy(
        build("kernel void k() { event_t none = 0, all[2] = {}, one[1] = {none}; }", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(takes_source_as_editors_save_it),
        SCRATCH_TEST(only_warns_of_old_habits),
        SCRATCH_TEST(defines_the_macros_of_this_device_alone),
        SCRATCH_TEST(finds_headers_on_disk_and_embedded),
        SCRATCH_TEST(keeps_embedded_headers_apart_in_any_folder),
        SCRATCH_TEST(includes_a_file_that_has_the_sources_name),
        SCRATCH_TEST(says_why_a_program_can_never_run),
        SCRATCH_TEST(names_the_limit_that_is_passed),
        SCRATCH_TEST(refuses_what_would_take_minutes),
        SCRATCH_TEST(takes_sources_that_are_only_long),
        SCRATCH_TEST(names_the_initialiser_that_clang_fails_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
