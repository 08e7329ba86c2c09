/* Few work-items that each keep looking things up in a table of their own. They run in teams or in
 * lanes, and a local table becomes a private one. */
#include "base/text.h"
#include "shadow/findings.h"

enum { MOST_ITEMS = 70, STEPS = 200, SMALL = 64, LARGE = 4096 };

/* Every seventh work-item skips the loop, which leaves some teams short. `bad` is an id, or -1. */
#define KERNEL                                                                                     \
    "kernel void k(global uint *out, int steps, int bad) {\n"                                      \
    "    %s uint box[%d], other[3];\n"                                                             \
    "    uint id = get_group_id(0), x = id, last = sizeof box / sizeof *box - 1;\n"                \
    "    for (uint i = 0; i <= last; i++) box[i] = other[i %% 3] = (i + id) * 2654435761u;\n"      \
    "    if (id %% 7 != 6) for (int i = 0; i < steps; i++)\n"                                      \
    "        box[i & last] = x = (box[(x & last) + (id == bad) * (last + 1)] ^ x >> 7) * 3 + i;\n" \
    "    out[id] = x + (steps & 1 ? other : box)[2];\n"                                            \
    "}\n"

static cl_uint expect(cl_uint id, cl_uint entries)
{
    static cl_uint box[LARGE];
    cl_uint x = id, last = entries - 1;
    for (cl_uint i = 0; i < entries; i++)
        box[i] = (i + id) * 2654435761U;
    for (cl_uint i = 0; id % 7 != 6 && i < STEPS; i++)
        box[i & last] = x = (box[x & last] ^ x >> 7) * 3 + i;
    return x + box[2];
}

static void launch(const char *space, int entries, size_t items, cl_int bad, cl_uint *results)
{
    char *source = text_format(KERNEL, space, entries);
    cl_kernel kernel = opencl_kernel(source, "", "k");
    cl_mem out = opencl_buffer(NULL, items * sizeof *results);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){STEPS}));
    assert_cl(clSetKernelArg(kernel, 2, sizeof bad, &bad));
    assert_cl(
        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &(size_t){1}, 0, NULL, NULL));
    assert_cl(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, items * sizeof *results, results, 0,
                                  NULL, NULL));
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseKernel(kernel));
    free(source);
}

static void each_has_its_own_table(void **state)
{
    (void)state;
    static const size_t counts[] = {3, 5, 14, MOST_ITEMS};
    cl_uint results[MOST_ITEMS];
    for (size_t i = 0; i < 4 * COUNT(counts); i++) {
        int entries = i & 1 ? LARGE : SMALL;
        launch(i & 2 ? "local" : "private", entries, counts[i / 4], -1, results);
        for (cl_uint id = 0; id < counts[i / 4]; id++)
            assert_int_equal(results[id], expect(id, (cl_uint)entries));
    }
    json_t *findings = findings_take();
    assert_int_equal(json_array_size(findings), 0);
    json_decref(findings);
}

static void a_fault_names_its_member(void **state)
{
    (void)state;
    enum { ITEMS = 8, BAD = 3 };
    cl_uint results[ITEMS];
    launch("local", SMALL, ITEMS, BAD, results);
    for (cl_uint id = 0; id < ITEMS; id++)
        assert_true(id == BAD || results[id] == expect(id, SMALL));
    json_t *findings = findings_take(), *finding = json_array_get(findings, 0);
    assert_int_equal(json_array_size(findings), 1);
    assert_string_equal(finding_text(finding, "kind"), "out-of-bounds");
    json_t *id = json_object_get(json_object_get(finding, "kernel"), "work_item");
    assert_int_equal(json_integer_value(json_array_get(id, 0)), BAD);
    assert_int_equal(json_integer_value(json_object_get(finding, "count")), STEPS);
    json_decref(findings);
}

static int set_up(void **state)
{
    return setenv("BELAY_THREADS", "2", 1) || findings_set_up_for("default", state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_has_its_own_table),
                                       cmocka_unit_test(a_fault_names_its_member)};
    return cmocka_run_group_tests(tests, set_up, findings_tear_down);
}
