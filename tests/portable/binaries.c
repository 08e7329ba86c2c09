/* Kernels from a vendor's binaries have checks too. */
#include <unistd.h>

#include "base/text.h"
#include "portable/logged.h"

/* Gives what the one work-item of `peek` wrote. Its input has the four numbers from 10 to 13. */
static cl_int run_peek(cl_program program)
{
    cl_int result = -1;
    cl_kernel kernel = opencl_kernel_of(program, "peek");
    cl_mem out = opencl_buffer(NULL, sizeof result);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, opencl_buffer((cl_int[]){10, 11, 12, 13}, 4 * sizeof(cl_int)));
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(out, &result, sizeof result);
    return result;
}

static const char peek[] = "kernel void peek(global int *out, global int *in)\n"
                           "{ *out = in[1] + in[AT]; }\n";

static void assert_caught(cl_program program, const char *words)
{
    assert_int_equal(run_peek(program), 11);
    const char *log = take_log();
    assert_mentions(log, words);
    assert_null(strstr(log, "unchecked"));
}

static void a_binary_keeps_its_source_and_options(void **state)
{
    (void)state;
    assert_int_equal(run_peek(opencl_through_binary(opencl_program(peek, "-DAT=3"))), 24);
    assert_string_equal(take_log(), "");
    cl_program copy = opencl_through_binary(opencl_program(peek, "-DAT=4"));
    assert_caught(opencl_through_binary(copy), "| { *out = in[1] + in[AT]; }");
}

static void write_header(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
}

static void a_binary_runs_the_header_that_it_was_built_with(void **state)
{
    (void)state;
    write_header("binaries.h", "#define AT 2\n");
    OWNED char *source = text_format("#include \"binaries.h\"\n%s", peek);
    cl_program program = opencl_program(source, "-I .");
    write_header("binaries.h", "#define AT 3\n");
    assert_int_equal(run_peek(opencl_through_binary(program)), 23);
    assert_string_equal(take_log(), "");
    unlink("binaries.h");
}

static cl_program compile_part(const char *source, cl_program header)
{
    cl_program part = opencl_source(source);
    assert_cl(
        clCompileProgram(part, 0, NULL, NULL, 1, &header, (const char *[]){"at.h"}, NULL, NULL));
    return part;
}

static void parts_and_linked_programs_are_recognised(void **state)
{
    (void)state;
    cl_program header = opencl_source("#define AT 5\nint fetch(global int *in);\n");
    cl_program parts[] = {
        compile_part("#include \"at.h\"\nint fetch(global int *in) { return in[AT]; }\n", header),
        compile_part("#include \"at.h\"\nkernel void peek(global int *out, global int *in)\n"
                     "{ *out = in[1] + fetch(in); }\n",
                     header),
    };
    parts[0] = opencl_load_binary(parts[0], clGetProgramInfo);
    cl_program linked = clLinkProgram(cl.context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    assert_caught(opencl_through_binary(linked), "at offset 20 of 'in'");
}

static void without_a_cache_the_process_still_knows_its_own(void **state)
{
    (void)state;
    OWNED char *folder = text_format("%s", getenv("XDG_CACHE_HOME"));
    setenv("XDG_CACHE_HOME", "/dev/null", true);
    cl_program program = opencl_through_binary(opencl_program(peek, "-DAT=6"));
    setenv("XDG_CACHE_HOME", folder, true);
    assert_caught(program, "at offset 24 of 'in'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_binary_keeps_its_source_and_options),
        cmocka_unit_test(a_binary_runs_the_header_that_it_was_built_with),
        cmocka_unit_test(parts_and_linked_programs_are_recognised),
        cmocka_unit_test(without_a_cache_the_process_still_knows_its_own),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
