/* Runs the kernels of KIND.cl, each of which says what is to be found in it. prelude.cl has the
 * rules. Usage: cases_test [CHECKS [BUILD_OPTION]] */
#include "base/file.h"
#include "shadow/findings.h"

enum { ITEMS = 128, GROUP_ITEMS = 64, FLOATS = 4 * ITEMS, MAX_SOURCE_BYTES = 1 << 20 };

#define MARK "// FINDS "

static const char *checks = "nan-origin,undefined-arithmetic", *option = "";

static void run(cl_program program, const char *name)
{
    float in[FLOATS];
    for (int i = 0; i < FLOATS; i++)
        in[i] = i < ITEMS ? (float)(i - 37) : i % 2 ? __builtin_nanf("") : __builtin_inff();
    cl_int err = CL_SUCCESS;
    cl_mem args[] = {
        opencl_buffer(in, sizeof in), opencl_buffer(NULL, sizeof in),
        clCreateImage(cl.context, CL_MEM_WRITE_ONLY, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                      &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = ITEMS},
                      NULL, &err)};
    assert_cl(err);
    cl_kernel kernel = opencl_kernel_of(program, name);
    for (cl_uint i = 0; i < COUNT(args); i++)
        opencl_set_mem(kernel, i, args[i]);
    assert_cl(opencl_launch(kernel, ITEMS, GROUP_ITEMS));
    assert_cl(clFinish(cl.queue));
    for (size_t i = 0; i < COUNT(args); i++)
        assert_cl(clReleaseMemObject(args[i]));
    assert_cl(clReleaseKernel(kernel));
}

static bool is_expected(const json_t *finding, const char *kind)
{
    const char *mark = strstr(finding_text(json_object_get(finding, "kernel"), "source"), MARK);
    return mark && !strcmp(finding_text(finding, "kind"), kind) &&
           !strcmp(finding_text(finding, "severity"), "warning") &&
           strstr(finding_text(finding, "message"), mark + strlen(MARK));
}

static bool passes(const char *kind, const char *text, cl_program program)
{
    char name[64];
    assert_int_equal(sscanf(text, "\nCASE(%63[^)]", name), 1);
    size_t marks = 0;
    for (const char *end = strstr(text + 1, "\nCASE(");
         (text = strstr(text + 1, MARK)) && (!end || text < end);)
        marks++;
    run(program, name);
    json_t *findings = findings_take();
    bool is_right = json_array_size(findings) == marks;
    for (size_t i = 0; i < json_array_size(findings); i++)
        is_right &= is_expected(json_array_get(findings, i), kind);
    if (!is_right)
        print_error("%s should have %zu, and has:\n", name, marks);
    for (size_t i = 0; !is_right && i < json_array_size(findings); i++)
        print_error("%s\n", finding_text(json_array_get(findings, i), "message"));
    json_decref(findings);
    return is_right;
}

static void check_kind(const char *kind)
{
    OWNED struct text source = {0};
    OWNED char *path = text_format(KERNELS_DIR "/%s.cl", kind),
               *options = text_format("-cl-std=CL3.0 %s", option);
    assert_true(file_read(KERNELS_DIR "/prelude.cl", MAX_SOURCE_BYTES, &source));
    assert_true(file_read(path, MAX_SOURCE_BYTES, &source));
    cl_program program = opencl_program(source.bytes, options);
    unsigned count = 0, passed = 0;
    for (const char *text = source.bytes; (text = strstr(text, "\nCASE(")); text++, count++)
        passed += passes(kind, text, program);
    assert_cl(clReleaseProgram(program));
    assert_in_range(count, 10, 1000);
    assert_int_equal(passed, count);
}

static int set_up(void **state)
{
    return findings_set_up_for(checks, state);
}

static void finds_origins(void **state)
{
    (void)state;
    check_kind("nan-origin");
}

static void finds_undefined_results(void **state)
{
    (void)state;
    check_kind("undefined-arithmetic");
}

int main(int argc, char **argv)
{
    checks = argc > 1 ? argv[1] : checks;
    option = argc > 2 ? argv[2] : option;
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_origins),
                                       cmocka_unit_test(finds_undefined_results)};
    return cmocka_run_group_tests(tests, set_up, findings_tear_down);
}
