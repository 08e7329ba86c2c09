/* A valid access is made by the kernel's own code: a call to the host takes a hundred times as
 * long. Each kernel must also give the results of its unoptimised build. */
#include <dlfcn.h>

#include "base/text.h"
#include "counting.h"
#include "support/opencl.h"

enum { ITEMS = 203, RESULTS = 8, FEW = 5, MAX_BYTES = 16 };

struct form {
    const char *type, *component;
    size_t bytes, group_items;
};

static struct host_accesses *counted;

static int set_up(void **state)
{
    opencl_set_up(state);
    counted = dlsym(dlopen(DRIVER, RTLD_NOW | RTLD_NOLOAD), "host_accesses");
    return !counted;
}

static void run(cl_program program, const char *name, const struct form *form, cl_int count,
                void *results)
{
    /* These bytes make finite numbers of every type. */
    static uint8_t input[ITEMS * MAX_BYTES];
    for (size_t i = 0; i < sizeof input; i++)
        input[i] = (uint8_t)((i * i / 7 + i) % 61);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 2};
    cl_mem mems[] = {
        opencl_buffer(NULL, form->bytes * ITEMS * RESULTS),
        opencl_buffer(input, form->bytes * ITEMS), opencl_buffer(input + 1, form->bytes * FEW),
        clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNSIGNED_INT8},
                      &shape, input, NULL)};
    cl_kernel kernel = opencl_kernel_of(program, name);
    for (cl_uint i = 0; i < COUNT(mems); i++)
        opencl_set_mem(kernel, i < 3 ? i : 4, mems[i]);
    assert_cl(clSetKernelArg(kernel, 3, sizeof count, &count));
    assert_cl(opencl_launch(kernel, ROUND_UP((size_t)ITEMS, form->group_items), form->group_items));
    opencl_read(mems[0], results, form->bytes * ITEMS * RESULTS);
    for (size_t i = 0; i < COUNT(mems); i++)
        assert_cl(clReleaseMemObject(mems[i]));
    assert_cl(clReleaseKernel(kernel));
}

static cl_program build(const char *source, const struct form *form, const char *more)
{
    char *options = text_format("-w -I %s/counted -DT=%s -DE=%s -DGROUP=%zu %s", CASES_DIR,
                                form->type, form->component, form->group_items, more);
    cl_program program = opencl_program(source, options);
    free(options);
    return program;
}

static void never_reach_the_host(void **state)
{
    static const char source[] = "#include \"valid_accesses.cl\"";
    const struct form *form = *state;
    cl_program fast = build(source, form, ""), plain = build(source, form, "-cl-opt-disable");
    char names[1024], *rest = NULL;
    assert_cl(clGetProgramInfo(fast, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    for (char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        static uint8_t expected[MAX_BYTES * ITEMS * RESULTS], got[sizeof expected];
        counted->count = 0;
        run(plain, name, form, ITEMS, expected);
        run(fast, name, form, ITEMS, got);
        if (counted->count)
            fail_msg("%s called the host %lu times, last from line %lu", name, counted->count,
                     counted->last_line);
        for (size_t i = 0; i < form->bytes * ITEMS * RESULTS; i++)
            if (got[i] != expected[i])
                fail_msg("%s: result %zu of work-item %zu is wrong", name, i / form->bytes / ITEMS,
                         i / form->bytes % ITEMS);
    }
    assert_cl(clReleaseProgram(fast));
    assert_cl(clReleaseProgram(plain));
}

static void a_bad_read_does(void **state)
{
    (void)state;
    const struct form form = {"int", "int", 4, 32};
    static int results[ITEMS * RESULTS];
    cl_program program = build("#include \"valid_accesses.cl\"\n"
                               "CASE(k) { START; PUT(0, in[min(x + 1, n)]); }",
                               &form, "");
    counted->count = 0;
    run(program, "k", &form, ITEMS, results);
    assert_int_equal(counted->count, 1);
    assert_int_equal(results[ITEMS - 1], 0);
    assert_cl(clReleaseProgram(program));
}

#define FORM(type, component, group_items)                                                         \
    {                                                                                              \
        #type " in groups of " #group_items, never_reach_the_host, .initial_state = &(struct form) \
        {                                                                                          \
            #type, #component, sizeof(cl_##type), group_items                                      \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORM(uchar, uchar, 64),  FORM(uchar, uchar, 8),   FORM(short, short, 24),
        FORM(float, float, 16),  FORM(int, int, 64),      FORM(long, long, 32),
        FORM(uchar4, uchar, 16), FORM(float4, float, 16), cmocka_unit_test(a_bad_read_does)};
    return cmocka_run_group_tests(tests, set_up, opencl_tear_down);
}
