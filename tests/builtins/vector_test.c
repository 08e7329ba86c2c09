/* Vector overloads, vector memory access, and the functions that are about vectors. */
#include <stdlib.h>

#include "base/text.h"
#include "device.h"
#include "support/check.h"

/* Each must be true of every component. `one` is 1, but the compiler cannot know. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): some claims take two lines
static const char *const claims[] = {
    "all(floor((float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + one / 2) =="
    " convert_float16((uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)))",
    "all(ldexp((double3)(1, 2, 3), (int3)(3, 2, 1) * (int)one) == (double3)(8, 8, 6))",
    "all(frexp((float3)(1, 3, -8) * one, &ints3) == (float3)(0.5, 0.75, -0.5)) &&"
    " all(ints3 == (int3)(1, 2, 4))",
    "all(ilogb((float4)(0, 0x1p-140f, 5, NAN) * one) == (int4)(FP_ILOGB0, -140, 2, FP_ILOGBNAN))",
    "all(nextafter((float4)(0, 1, -1, INFINITY) * one, (float4)(-1, 0, 0, 0)) =="
    " (float4)(-0x1p-149f, 0x1.fffffep-1f, -0x1.fffffep-1f, FLT_MAX))",
    "all(isnan(nan((ushort2)(0, one))))",
    "all(maxmag((float2)(-3, NAN), (float2)(2, one)) == (float2)(-3, 1))",
    "all(clamp((float4)(-2, 0.5, 2, NAN), 0, one) == (float4)(0, 0.5, 1, 0))",
    "all(mix((half2)(0, 8), (half2)(4, 0), (half)(one / 4)) == (half2)(1, 6))",
    "all(smoothstep(one, 3.0f, (float3)(0, 2, 4)) == (float3)(0, 0.5, 1))",
    "all(sign((double4)(-3, 0, NAN, one)) == (double4)(-1, 0, 0, 1))",
    "all(isless((double2)(0, 2), (double2)one) == (long2)(-1, 0)) && isless(0, one) == 1",
    "all(isnormal((half4)(0, 0x1p-20h, one, INFINITY)) == (short4)(0, 0, -1, 0))",
    "all(select((int2)1, (int2)2, (uint2)(one, 1U << 31)) == (int2)(1, 2))",
    "all(shuffle2((char2)(5, 6), (char2)(7, 8), (uchar4)(3, 4, one, 2)) == (char4)(8, 5, 6, 7))",
    "all(upsample((char2)(-1, one), (uchar2)(2, 255)) == (short2)(-254, 511))",
    "all(cross((float4)(one, 0, 0, 9), (float4)(0, 2, 0, 9)) == (float4)(0, 0, 2, 0))",
    "dot((float4)(1, 2, 3, 4), (float4)(one, 10, 100, 1000)) == 4321",
    "length((float3)(3, 0, 4) * 0x1p120f * one) == 5 * 0x1p120f",
    "distance((double2)0, (double2)(3, 4) * 0x1p-1060 * one) == 5 * 0x1p-1060",
    "all(normalize((float3)(0, 0x1p-145f, 0) * one) == (float3)(0, 1, 0))",
    "all(normalize((float2)(0x1p70f, 0x1p-60f) * one) == (float2)(1, 0x1p-130f))",
    "all(normalize((float2)(-INFINITY, one)) == (float2)(-1, 0))",
    "all(normalize((float4)(one - 1)) == 0) && all(fast_normalize((float2)(one - 1)) == 0)",
    "lgamma_r(-one / 2, &single) > 1.26f && single == -1",
    "to_global((void *)ones) == ones && !to_local((void *)ones) && !to_global((void *)&single)",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static void claims_hold(void **state)
{
    (void)state;
    struct text source = {0};
    text_puts(&source, "kernel void test(global float *ones, global int *out) {\n"
                       "float one = ones[get_global_id(0)]; int3 ints3; int single;\n");
    for (size_t i = 0; i < COUNT(claims); i++)
        text_printf(&source, "out[%zu] = %s;\n", i, claims[i]);
    text_puts(&source, "}");
    float ones[] = {1};
    int out[COUNT(claims)] = {0};
    DEVICE_RUN(text_string(&source), ITEMS(1), WHOLE(ones), WHOLE(out));
    text_free(&source);
    for (size_t i = 0; i < COUNT(claims); i++)
        if (!out[i])
            fail_msg("false: %s", claims[i]);
}

/* The buffers end with the last item, so a fourth component would be a fault. */
static void loads_and_stores_touch_only_their_items(void **state)
{
    (void)state;
    enum { ITEM_COUNT = 21 };
    static const char source[] =
        "kernel void test(global float *in, global float *threes, global half *packed,\n"
        "                 global half *aligned, global float *sums) {\n"
        "  size_t i = get_global_id(0); float3 v = vload3(i, in + 1);\n"
        "  vstore3(v.zyx, i, threes);\n"
        "  vstore_half3_rtp(v + 0x1p-10f, i, packed); vstorea_half3_rtz(v + 0x1p-10f, i, "
        "aligned);\n"
        "  sums[i] = vload_half3(i, packed).z + vloada_half3(i, aligned).y + vload2(0, in + i).y; "
        "}";
    float in[3 * ITEM_COUNT + 1];
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = 1024 + (float)i; /* where halves are the whole numbers */
    float threes[ITEM_COUNT][3] = {0};
    uint16_t packed[3 * ITEM_COUNT] = {0};
    uint16_t aligned[4 * ITEM_COUNT - 1] = {0};
    float sums[ITEM_COUNT] = {0};
    DEVICE_RUN(source, ITEMS(ITEM_COUNT), WHOLE(in), WHOLE(threes), WHOLE(packed), WHOLE(aligned),
               WHOLE(sums));
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        const float *v = &in[3 * i + 1];
        assert_memory_equal(threes[i], ((float[]){v[2], v[1], v[0]}), sizeof threes[i]);
        assert_true(sums[i] == (v[2] + 1) + v[1] + in[i + 1]);
        assert_true(i == 0 || aligned[4 * i - 1] == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claims_hold),
        cmocka_unit_test(loads_and_stores_touch_only_their_items),
    };
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
