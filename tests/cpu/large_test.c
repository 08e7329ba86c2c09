/* Kernels large enough for the paths that keep compile time linear. Each statement is a macro that
 * the host runs too, for the expected results. */
#include "rig.h"

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)

typedef unsigned uint;

struct item {
    uint x, y;
};

static cl_kernel build(const char *head, const char *statement, uint count, const char *tail)
{
    struct text source = {0};
    text_printf(&source,
                "%s\nkernel void large(global uint *out, uint n) {\n"
                "local uint tile[%d]; uint lid = get_local_id(0);\n"
                "struct { uint x, y; } own = {get_global_id(0), 1}, *it = &own;\n",
                head, GROUP_ITEMS);
    for (uint k = 0; k < count; k++)
        text_printf(&source, "{ const uint k = %u; %s }\n", k, statement);
    text_printf(&source, "%s\nout[get_global_id(0)] = it->x ^ it->y; }", tail);
    cl_kernel kernel = opencl_kernel(text_string(&source), "-w", "large");
    text_free(&source);
    return kernel;
}

enum { N = 3 };

static cl_int run(cl_kernel kernel, uint results[ITEMS])
{
    cl_mem out = opencl_buffer(NULL, ITEMS * sizeof *results);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(uint), &(uint){N}));
    assert_cl(opencl_launch(kernel, ITEMS, GROUP_ITEMS));
    cl_int status = clFinish(cl.queue);
    opencl_read(out, results, ITEMS * sizeof *results);
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseKernel(kernel));
    return status;
}

/* `step` is false where the work-item returns. */
static void expect_steps(cl_kernel kernel, uint count, bool (*step)(struct item *, uint))
{
    uint results[ITEMS];
    assert_cl(run(kernel, results));
    for (uint i = 0; i < ITEMS; i++) {
        struct item item = {i, 1};
        uint k = 0;
        while (k < count && step(&item, k))
            k++;
        assert_int_equal(results[i], k == count ? item.x ^ item.y : 0);
    }
}

/* A loop with three ways out, and one that unrolls, of which a way out is never taken. */
#define LOOPS(...)                                                                                 \
    uint i = 0;                                                                                    \
    for (; i < (it->x & 7); i++) {                                                                 \
        it->y = it->y * 3 + k;                                                                     \
        if (it->y % 1024 == 77)                                                                    \
            return __VA_ARGS__;                                                                    \
        if (it->y & 64)                                                                            \
            break;                                                                                 \
    }                                                                                              \
    uint few[3];                                                                                   \
    for (uint j = 0; j < 3; j++) {                                                                 \
        if (j * j == 2)                                                                            \
            return __VA_ARGS__;                                                                    \
        few[j] = it->y >> j;                                                                       \
    }                                                                                              \
    it->x += few[0] + few[2] + i;

static bool step_loops(struct item *it, uint k)
{
    LOOPS(false)
    return true;
}

static void many_loops_and_branches(void **state)
{
    (void)state;
    expect_steps(build("", EXPANDED(LOOPS()), 130, ""), 130, step_loops);
}

#define TERMS it->y += (it->x ^ k) + (it->x & k) * k + (it->x >> k % 5 | k);

static bool step_terms(struct item *it, uint k)
{
    TERMS
    return true;
}

static void one_long_sum(void **state)
{
    (void)state;
    expect_steps(build("", EXPANDED(TERMS), 1100, ""), 1100, step_terms);
}

/* With a way for each value, ways that do nothing, and a switch that must stay. */
#define SWITCHES                                                                                   \
    switch ((it->x >> k % 3) & 7) {                                                                \
    case 1:                                                                                        \
        it->y ^= k;                                                                                \
        break;                                                                                     \
    case 2:                                                                                        \
        it->y += it->x;                                                                            \
        break;                                                                                     \
    case 4:                                                                                        \
    case 5:                                                                                        \
        break;                                                                                     \
    default:                                                                                       \
        it->y <<= 1;                                                                               \
    }                                                                                              \
    switch (it->y & 3) {                                                                           \
    case 0:                                                                                        \
        it->x += 3;                                                                                \
        break;                                                                                     \
    case 1:                                                                                        \
        it->x = it->y / (it->x | 1);                                                               \
        break;                                                                                     \
    default:                                                                                       \
        it->x ^= it->y;                                                                            \
    }

static bool step_switches(struct item *it, uint k)
{
    SWITCHES
    return true;
}

static void many_small_switches(void **state)
{
    (void)state;
    expect_steps(build("", EXPANDED(SWITCHES), 40, ""), 40, step_switches);
}

static void loops_with_barriers_that_may_be_skipped(void **state)
{
    (void)state;
    enum { COUNT = 12 };
    uint results[ITEMS], now[ITEMS], next[ITEMS];
    assert_cl(run(build("",
                        "for (uint i = 0; i < (n + k) % 3; i++) {"
                        "    tile[lid] = it->x; barrier(CLK_LOCAL_MEM_FENCE);"
                        "    it->x = it->x * 3 + tile[lid ^ 1]; barrier(CLK_LOCAL_MEM_FENCE);"
                        "} it->x += k;",
                        COUNT, ""),
                  results));
    for (uint i = 0; i < ITEMS; i++)
        now[i] = i;
    for (uint k = 0; k < COUNT; k++)
        for (uint pass = 0, passes = (N + k) % 3; pass <= passes; pass++) {
            for (uint i = 0; i < ITEMS; i++)
                next[i] = pass < passes ? now[i] * 3 + now[i ^ 1] : now[i] + k;
            memcpy(now, next, sizeof now);
        }
    for (uint i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], now[i] ^ 1);
}

/* Most of its size folds away, but only after inlining. */
#define LARGE_FUNCTION                                                                             \
    "#define X8(s) s s s s s s s s\n"                                                              \
    "uint mix(uint *words, uint at, uint by) {"                                                    \
    "    X8(X8(X8(by++; by--; by++; by--;))) words[at] += by; return words[0] * 5 + words[1]; }"

static uint mix(uint *words, uint at, uint by)
{
    words[at] += by;
    return words[0] * 5 + words[1];
}

/* With results that outlive the next call, and calls that only some work-items make. */
#define CALLS                                                                                      \
    uint words[2] = {it->x, k}, first = mix(words, k & 1, it->y);                                  \
    if (first & 2)                                                                                 \
        it->y += mix(words, it->x & 1, first);                                                     \
    it->x += first + words[1];

static bool step_calls(struct item *it, uint k)
{
    CALLS
    return true;
}

static void calls_share_a_large_function(void **state)
{
    (void)state;
    /* There is a copy for each array, and then one for all. */
    expect_steps(build(LARGE_FUNCTION, EXPANDED(CALLS), 26, ""), 26, step_calls);
    expect_steps(build(LARGE_FUNCTION, EXPANDED(CALLS), 60, ""), 60, step_calls);
}

static void a_shared_function_is_checked(void **state)
{
    (void)state;
    uint results[ITEMS];
    cl_kernel kernel =
        build(LARGE_FUNCTION, EXPANDED(CALLS), 60, "uint last[3] = {n}; it->x += mix(last, n, 1);");
    assert_int_not_equal(run(kernel, results), CL_SUCCESS);
    json_t *findings = rig_findings("large");
    assert_int_not_equal(json_array_size(findings), 0);
    for (size_t i = 0; i < json_array_size(findings); i++)
        assert_non_null(
            strstr(json_string_value(json_object_get(json_array_get(findings, i), "message")),
                   "offset 12 of 'last'"));
    json_decref(findings);
}

/* The kernel must fail, with this as its last finding. */
static void expect_finding(cl_kernel kernel, uint line, const char *words)
{
    uint results[ITEMS];
    assert_int_not_equal(run(kernel, results), CL_SUCCESS);
    json_t *findings = rig_findings("large"),
           *finding = json_array_get(findings, json_array_size(findings) - 1);
    assert_int_equal(
        json_integer_value(json_object_get(json_object_get(finding, "kernel"), "line")), line);
    assert_non_null(strstr(json_string_value(json_object_get(finding, "message")), words));
    json_decref(findings);
}

enum { FIRST_LINE = 5 };

/* The calls are skipped in the end, but only after inlining. */
static void a_large_builtin_faults_at_its_own_call(void **state)
{
    (void)state;
    enum { COUNT = 60 };
    expect_finding(build("uint never(void) { return 0; }",
                         "if (never()) sincos((double16)n, (global double16 *)out);", COUNT,
                         "if (!lid) sincos((double16)n, (global double16 *)out + 9999);"),
                   FIRST_LINE + COUNT, "of 'out'");
}

static void an_added_barrier_is_not_blamed(void **state)
{
    (void)state;
    enum { COUNT = 21 };
    expect_finding(build("", "if (n == k) barrier(CLK_LOCAL_MEM_FENCE); out[it->x] += k;", COUNT,
                         "if (lid) barrier(CLK_LOCAL_MEM_FENCE); if (n > 99) out[0] = 0;"),
                   FIRST_LINE + COUNT, "has gone past it");
}

/* Shared calls make such cycles. One branch leads to both of its entries. */
#define TANGLE                                                                                     \
    uint passes = 0;                                                                               \
    if (it->x & 1)                                                                                 \
        goto odd;                                                                                  \
    even:                                                                                          \
    it->y = it->y / (it->x | 1) + 77;                                                              \
    goto next;                                                                                     \
    odd:                                                                                           \
    it->y += it->x % (it->y | 1);                                                                  \
    next:                                                                                          \
    it->x = it->x * 7 + it->y + k;                                                                 \
    if (++passes < 9) {                                                                            \
        if (it->x & 4)                                                                             \
            goto even;                                                                             \
        goto odd;                                                                                  \
    }

static bool step_tangle(struct item *it, uint k)
{
    TANGLE
    return true;
}

static void a_cycle_with_two_entries(void **state)
{
    (void)state;
    expect_steps(build("", EXPANDED(TANGLE), 1, ""), 1, step_tangle);
}

static bool step_chain(struct item *it, uint k)
{
    it->x = it->x * 3 + k;
    return true;
}

static void a_deep_chain_of_calls(void **state)
{
    (void)state;
    enum { DEPTH = 300 };
    struct text chain = {0};
    text_puts(&chain, "uint f0(uint x) { return x; }\n");
    for (uint k = 0; k < DEPTH; k++)
        text_printf(&chain, "uint f%u(uint x) { return f%u(x) * 3 + %u; }\n", k + 1, k, k);
    expect_steps(build(text_string(&chain), "", 0, "it->x = f300(it->x);"), DEPTH, step_chain);
    text_free(&chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_loops_and_branches),
        cmocka_unit_test(one_long_sum),
        cmocka_unit_test(many_small_switches),
        cmocka_unit_test(loops_with_barriers_that_may_be_skipped),
        cmocka_unit_test(calls_share_a_large_function),
        cmocka_unit_test(a_shared_function_is_checked),
        cmocka_unit_test(a_large_builtin_faults_at_its_own_call),
        cmocka_unit_test(an_added_barrier_is_not_blamed),
        cmocka_unit_test(a_cycle_with_two_entries),
        cmocka_unit_test(a_deep_chain_of_calls),
    };
    return cmocka_run_group_tests(tests, rig_set_up, rig_tear_down);
}
