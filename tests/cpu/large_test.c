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

/* Functions that become routines. `stir` makes every access on every call, and so may be given any
 * memory. `shift` has a switch with many results, and `absorb` calls both. */
#define X4(s) s s s s
#define ROUND                                                                                      \
    a += b ^ keys[1];                                                                              \
    b = (b << 5 | b >> 27) + a / (c | 1);                                                          \
    c ^= a * 9;
#define MOVE(i, by) w[i] = w[((i) + (by)) % 18] * 3 + w[i] % 7;
#define MOVE3(i, by) MOVE(i, by) MOVE((i) + 1, by) MOVE((i) + 2, by)
#define SHIFT(by)                                                                                  \
    case by:                                                                                       \
        MOVE3(0, by) MOVE3(3, by) MOVE3(6, by) MOVE3(9, by) MOVE3(12, by) MOVE3(15, by) break;
#define SHIFT4(by) SHIFT(by) SHIFT((by) + 1) SHIFT((by) + 2) SHIFT((by) + 3)
#define ROUTINES(constant)                                                                         \
    static constant uint keys[] = {3, 77};                                                         \
    static uint stir(uint *to, const uint *from)                                                   \
    {                                                                                              \
        uint a = from[0], b = from[1], c = to[0];                                                  \
        X4(X4(X4(ROUND)))                                                                          \
        to[0] = a;                                                                                 \
        to[1] = b;                                                                                 \
        return c;                                                                                  \
    }                                                                                              \
    static void shift(uint *w, uint by)                                                            \
    {                                                                                              \
        switch (by) {                                                                              \
        default:                                                                                   \
            break;                                                                                 \
            SHIFT4(1) SHIFT4(5) SHIFT4(9)                                                          \
        }                                                                                          \
    }                                                                                              \
    static void absorb(uint *w, uint *sum, uint by)                                                \
    {                                                                                              \
        for (uint i = 0; i < 18; i++)                                                              \
            w[i] += (i ^ by) * (by + w[i] % 5);                                                    \
        shift(w, by % 14);                                                                         \
        if (by & 16)                                                                               \
            *sum += stir(w + 2, w + 16);                                                           \
        uint a = *sum, b = w[0], c = by;                                                           \
        X4(X4(X4(ROUND)))                                                                          \
        sum[0] = a ^ c;                                                                            \
    }
ROUTINES(const)

/* With calls that only some work-items make, a constant that picks a case, and arguments that
 * overlap. Where those are written under a condition, the call is inlined. */
#define ROUTINE_CALLS                                                                              \
    uint w[18] = {it->x, k, it->y}, sum = k;                                                       \
    absorb(w, &sum, it->x);                                                                        \
    if (sum & 1)                                                                                   \
        absorb(w, &sum, it->y);                                                                    \
    shift(w, k % 5 ? sum % 13 : 2);                                                                \
    it->x += stir(w + 1, w);                                                                       \
    if (k == 3)                                                                                    \
        absorb(w, w + 2, sum);                                                                     \
    it->y += sum + w[1] + w[2] + w[17];

static bool step_routines(struct item *it, uint k)
{
    ROUTINE_CALLS
    return true;
}

static void large_functions_become_routines(void **state)
{
    (void)state;
    const char *head = EXPANDED(ROUTINES(constant));
    expect_steps(build(head, EXPANDED(ROUTINE_CALLS), 16, ""), 16, step_routines);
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

static void a_routines_accesses_are_checked(void **state)
{
    (void)state;
    const char *head = EXPANDED(ROUTINES(constant));
    expect_finding(build(head, "it->x += stir(&it->x, &it->x);", 64,
                         "uint one[1] = {n}; it->y += stir(one, &it->x);"),
                   1, "offset 4 of 'one'");
    expect_finding(build(head, "uint w[18] = {k}; shift(w, it->x); it->y += w[0];", 32,
                         "uint few[17] = {n}; shift(few, n); it->y += few[0];"),
                   1, "offset 68 of 'few'");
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
        cmocka_unit_test(large_functions_become_routines),
        cmocka_unit_test(a_routines_accesses_are_checked),
        cmocka_unit_test(a_large_builtin_faults_at_its_own_call),
        cmocka_unit_test(an_added_barrier_is_not_blamed),
        cmocka_unit_test(a_cycle_with_two_entries),
        cmocka_unit_test(a_deep_chain_of_calls),
    };
    return cmocka_run_group_tests(tests, rig_set_up, rig_tear_down);
}
