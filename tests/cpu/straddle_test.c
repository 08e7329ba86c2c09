/* A read that is partly inside its object gives the bytes that are inside, and zeros for the rest.
 * It runs on Belay's device and, under the guard, on a vendor's. */
#include "base/text.h"
#include "support/opencl.h"

enum { ITEMS = 48, OBJECT_BYTES = 45, RESULT_BYTES = 64 };

static const char *const objects[] = {"in", "table", "fixed", "shared", "own", "given.bytes"};
static const char *const spaces[] = {"global", "constant", "constant",
                                     "local",  "private",  "private"};

/* Work-item i reads `bytes` bytes at `first + step * i`. */
static const struct read {
    const char *type, *expression;
    int bytes, first, step;
} reads[] = {
    {"ulong", "((SPACE const ulong *)OBJECT)[i - 2]", 8, -16, 8},
    {"ushort", "((SPACE const ushort *)OBJECT)[(size_t)i]", 2, 0, 2},
    {"uint", "((SPACE const uint *)OBJECT)[11]", 4, 44, 0},
    {"uchar4", "vload4(0, OBJECT + i - 3)", 4, -3, 1},
    {"float8", "vload8(0, (SPACE const float *)OBJECT + i - 9)", 32, -36, 4},
    {"struct pair", "((SPACE const struct pair *)OBJECT)[i]", 32, 0, 32},
};

static cl_program build(size_t object, const char *order)
{
    struct text source = {0};
    text_printf(&source, "#define SPACE %s\n#define OBJECT %s\n#define BYTES {1", spaces[object],
                objects[object]);
    for (int i = 1; i < OBJECT_BYTES; i++)
        text_printf(&source, ",%d", i + 1);
    text_puts(&source, "}\n#define ALIGNED __attribute__((aligned(8)))\n"
                       "struct pair { uint first[4], second[4]; };\n"
                       "struct block { uchar bytes[48] ALIGNED; };\n"
                       "constant uchar fixed[] ALIGNED = BYTES;\n");
    for (size_t k = 0; k < COUNT(reads); k++)
        text_printf(&source,
                    "kernel void read%zu(global uchar *out, global const uchar *in,\n"
                    "                    constant uchar *table, struct block given) {\n"
                    "    local uchar shared[sizeof fixed] ALIGNED;\n"
                    "    uchar own[sizeof fixed] ALIGNED;\n"
                    "    int id = get_global_id(0), i = %s;\n"
                    "    for (int k = 0; k < sizeof own; k++) own[k] = in[k];\n"
                    "    if (id < sizeof shared) shared[id] = in[id];\n"
                    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                    "    *(global %s *)(out + i * %d) = %s;\n"
                    "}\n",
                    k, order, reads[k].type, RESULT_BYTES, reads[k].expression);
    cl_program program = opencl_program(text_string(&source), "-w");
    text_free(&source);
    return program;
}

static void check_read(cl_program program, size_t object, size_t k)
{
    cl_uchar bytes[48] = {0}, results[ITEMS][RESULT_BYTES];
    for (int i = 0; i < OBJECT_BYTES; i++)
        bytes[i] = (cl_uchar)(i + 1);
    cl_mem out = opencl_buffer(NULL, sizeof results), in = opencl_buffer(bytes, OBJECT_BYTES);
    char *name = text_format("read%zu", k);
    cl_kernel kernel = opencl_kernel_of(program, name);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, in);
    opencl_set_mem(kernel, 2, in);
    assert_cl(clSetKernelArg(kernel, 3, sizeof bytes, bytes));
    assert_cl(opencl_launch(kernel, ITEMS, ITEMS));
    opencl_read(out, results, sizeof results);
    for (int i = 0; i < ITEMS; i++)
        for (int byte = 0; byte < reads[k].bytes; byte++) {
            int offset = reads[k].first + reads[k].step * i + byte;
            if (results[i][byte] != (offset >= 0 && offset < OBJECT_BYTES ? offset + 1 : 0))
                fail_msg("%s gives %d at offset %d of %s", reads[k].expression, results[i][byte],
                         offset, objects[object]);
        }
    free(name);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(in));
    assert_cl(clReleaseMemObject(out));
}

static void check_reads(size_t object, const char *order)
{
    cl_program program = build(object, order);
    for (size_t k = 0; k < COUNT(reads); k++)
        check_read(program, object, k);
    assert_cl(clReleaseProgram(program));
}

static void lanes_in_a_row(void **state)
{
    (void)state;
    for (size_t object = 0; object < COUNT(objects); object++)
        check_reads(object, "id");
}

static void scattered_lanes(void **state)
{
    (void)state;
    check_reads(0, "id * 7 % 48");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lanes_in_a_row),
                                       cmocka_unit_test(scattered_lanes)};
    return setenv("BELAY_LOG", "/dev/null", 1) ||
           cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
