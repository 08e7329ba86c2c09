/* Every kind of variable lies at a multiple of the alignment that it asks for. */
#include "base/text.h"
#include "support/opencl.h"

enum { ITEMS = 80, GROUP_ITEMS = 40, MAX_VALUE_BYTES = 1024 };

static const char *const names[] = {"own",   "across", "single", "shared",
                                    "table", "kept",   "given",  "lent"};

/* The addresses are stored whole: the compiler would take their remainders for granted. */
static const char source[] =
    "#define ALIGNED __attribute__((aligned(ALIGNMENT)))\n"
    "typedef struct { int words[3]; } __attribute__((aligned(VALUE_BYTES))) value;\n"
    "typedef struct { int word; } __attribute__((aligned(1024))) cell;\n"
    "constant char other[3] = {1, 2, 3};\n"
    "constant int table[3] ALIGNED = {4, 5, 6};\n"
    "global int kept[3] ALIGNED;\n"
    "kernel void k(global ulong8 *out, local char *first, value given, local cell *lent) {\n"
    "    int i = get_global_id(0);\n"
    "    local char before[5];\n"
    "    local int shared[3] ALIGNED;\n"
    "    char small[7];\n"
    "    int own[5] ALIGNED, across[3] ALIGNED, single ALIGNED = i;\n"
    "    small[i % 7] = before[i % 5] = *first = other[i % 3];\n"
    "    across[i % 3] = i;\n"
    "    if (HAS_BARRIER) barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[i] = (ulong8)((ulong)own, (ulong)across, (ulong)&single, (ulong)shared,\n"
    "                      (ulong)table, (ulong)kept, (ulong)&given, (ulong)lent);\n"
    "    if (across[i % 3] != i || !small[i % 7] || given.words[2] != 9) out[i] = 1;\n"
    "}\n";

static void check_alignment(size_t alignment, bool has_barrier)
{
    size_t value_bytes = MIN(alignment, MAX_VALUE_BYTES);
    char *options = text_format("-cl-std=CL2.0 -DALIGNMENT=%zu -DVALUE_BYTES=%zu -DHAS_BARRIER=%d",
                                alignment, value_bytes, has_barrier);
    cl_kernel kernel = opencl_kernel(source, options, "k");
    cl_ulong addresses[ITEMS][COUNT(names)];
    cl_mem out = opencl_buffer(NULL, sizeof addresses);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clSetKernelArg(kernel, 1, 3, NULL));
    assert_cl(clSetKernelArg(kernel, 2, value_bytes, (int[MAX_VALUE_BYTES]){7, 8, 9}));
    /* Each size is a variant, until the kernel runs as general code. */
    for (size_t cells = 1; cells <= (has_barrier ? 7 : 1); cells++) {
        assert_cl(clSetKernelArg(kernel, 3, cells * 1024, NULL));
        assert_cl(opencl_launch(kernel, ITEMS, GROUP_ITEMS));
        opencl_read(out, addresses, sizeof addresses);
        size_t wanted[COUNT(names)] = {[6] = value_bytes, [7] = 1024};
        for (size_t i = 0; i < ITEMS; i++)
            for (size_t k = 0; k < COUNT(names); k++)
                if (!addresses[i][k] || addresses[i][k] % (wanted[k] ? wanted[k] : alignment))
                    fail_msg("with %s, '%s' is at %#lx", options, names[k], addresses[i][k]);
    }
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseKernel(kernel));
    free(options);
}

static void up_to_a_page(void **state)
{
    (void)state;
    check_alignment(256, false);
    check_alignment(4096, true);
}

static void beyond_a_page(void **state)
{
    (void)state;
    check_alignment(65536, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(up_to_a_page),
                                       cmocka_unit_test(beyond_a_page)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
