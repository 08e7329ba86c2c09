/* Runs the faulty kernels of KIND.cl, and their correct twins. prelude.cl has the rules. */
#include "base/file.h"
#include "shadow/findings.h"

enum { ITEMS = 256, GROUP_ITEMS = 64, SPARE_INTS = 1024, MAX_SOURCE_BYTES = 1 << 20 };

/* Runs a kernel, and leaves its output in `results`. */
static void run(cl_program program, const char *name, int results[ITEMS])
{
    for (int i = 0; i < ITEMS; i++)
        results[i] = i;
    cl_mem buffers[] = {
        opencl_buffer(results, ITEMS * sizeof(int)), opencl_buffer(NULL, ITEMS * sizeof(int)),
        opencl_buffer(NULL, SPARE_INTS * sizeof(int)), fresh_buffer(SPARE_INTS * sizeof(int))};
    cl_kernel kernel = opencl_kernel_of(program, name);
    for (cl_uint i = 0; i < COUNT(buffers); i++)
        opencl_set_mem(kernel, i, buffers[i]);
    assert_cl(opencl_launch(kernel, ITEMS, GROUP_ITEMS));
    opencl_read(buffers[1], results, ITEMS * sizeof(int));
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
}

static bool has_named_fault(const char *kind)
{
    json_t *findings = findings_take();
    bool is_named = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        is_named |= !strcmp(finding_text(finding, "kind"), kind) &&
                    strstr(finding_text(json_object_get(finding, "kernel"), "source"), "// FAULT");
    }
    json_decref(findings);
    return is_named;
}

static void check_case(const char *kind, const char *text, cl_program faulty, cl_program fixed)
{
    char name[64];
    int results[ITEMS];
    assert_int_equal(sscanf(text, "\nCASE(%63[^)]", name), 1);
    run(fixed, name, results);
    assert_no_finding();
    for (int i = 0; i < ITEMS; i++)
        if (results[i] != i)
            fail_msg("%s leaves out[%d] at %d", name, i, results[i]);
    const char *mark = strstr(text, "// FAULT");
    if (!mark || mark > strstr(text, "\n}"))
        return;
    run(faulty, name, results);
    if (!has_named_fault(kind))
        fail_msg("%s has no %s at a FAULT line", name, kind);
}

static void check_cases(const char *kind)
{
    struct text source = {0};
    char *path = text_format(KERNELS_DIR "/%s.cl", kind);
    assert_true(file_read(KERNELS_DIR "/prelude.cl", MAX_SOURCE_BYTES, &source));
    assert_true(file_read(path, MAX_SOURCE_BYTES, &source));
    cl_program faulty = opencl_program(source.bytes, "-cl-std=CL3.0 -D FIXED=0"),
               fixed = opencl_program(source.bytes, "-cl-std=CL3.0 -D FIXED=1");
    unsigned count = 0;
    for (const char *text = source.bytes; (text = strstr(text, "\nCASE(")); text++, count++)
        check_case(kind, text, faulty, fixed);
    assert_in_range(count, 20, 1000);
    assert_cl(clReleaseProgram(faulty));
    assert_cl(clReleaseProgram(fixed));
    text_free(&source);
    free(path);
}

static void finds_data_races(void **state)
{
    (void)state;
    check_cases("data-race");
}

static void finds_uninitialised_values(void **state)
{
    (void)state;
    check_cases("uninitialized-read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_data_races),
                                       cmocka_unit_test(finds_uninitialised_values)};
    return cmocka_run_group_tests(tests, findings_set_up, findings_tear_down);
}
