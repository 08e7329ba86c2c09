/* What work-items do together: collectives, asynchronous copies and atomics. */
#include <limits.h>
#include <stdbool.h>

#include "device.h"
#include "support/check.h"

/* Two groups, whose rows are no multiple of any vector width. */
enum { ROW = 37, ROWS = 3, GROUP = ROW * ROWS, TOTAL = 2 * GROUP };
static const struct device_range two_groups = {{ROW, 2UL * ROWS}, {ROW, ROWS}};

static int inputs[TOTAL];

static void fill_inputs(void)
{
    uint64_t seed = 5;
    for (size_t i = 0; i < TOTAL; i++)
        inputs[i] = (int)(next_random(&seed) % 2001) - 1000;
}

static void work_group_collectives_follow_one_another(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(global int *in, global int8 *out) {\n"
        "  size_t i = get_global_linear_id(); int x = in[i];\n"
        "  out[i] = (int8)(work_group_reduce_add(x), work_group_scan_inclusive_add((long)x),\n"
        "    work_group_scan_exclusive_min(x), work_group_reduce_max((float)x),\n"
        "    work_group_broadcast((double)x, 5, 2), work_group_broadcast((half)x, 0, 1),\n"
        "    work_group_any(i == 3), work_group_all(i != 3)); }";
    static int out[TOTAL][8];
    fill_inputs();
    DEVICE_RUN(source, two_groups, WHOLE(inputs), WHOLE(out));
    for (size_t i = 0; i < TOTAL; i++) {
        size_t first = i / GROUP * GROUP;
        int expected[8] = {0,
                           0,
                           INT_MAX,
                           INT_MIN,
                           inputs[first + 2UL * ROW + 5],
                           inputs[first + ROW],
                           first == 0,
                           first != 0};
        for (size_t k = first; k < first + GROUP; k++) {
            expected[0] += inputs[k];
            expected[1] += k <= i ? inputs[k] : 0;
            expected[2] = k < i ? MIN(expected[2], inputs[k]) : expected[2];
            expected[3] = MAX(expected[3], inputs[k]);
        }
        assert_memory_equal(out[i], expected, sizeof expected);
    }
}

struct sub_group_result {
    int id, lane, size, count;
    int sum, below, last, ballot;
    int odd_sum, odd_before, first_odd, is_elected;
    int pair_max, odd_count, all_odd, uncounted;
};

static struct sub_group_result expected_in_sub_group(size_t i, struct sub_group_result found)
{
    const int *members = &inputs[i] - found.lane;
    struct sub_group_result expected = {.id = found.id,
                                        .lane = found.lane,
                                        .size = found.size,
                                        .count = found.count,
                                        .last = members[found.size - 1],
                                        .pair_max = inputs[i],
                                        .all_odd = 1};
    bool is_odd = inputs[i] & 1;
    for (int lane = found.size - 1; lane >= 0; lane--) {
        int x = members[lane];
        expected.sum += x;
        expected.below += lane < found.lane ? x : 0;
        expected.ballot |= (int)((unsigned)(x & 1) << lane);
        expected.odd_count += x & 1;
        expected.all_odd &= x;
        expected.pair_max = lane == (found.lane ^ 1) ? MAX(x, inputs[i]) : expected.pair_max;
        if (is_odd && x & 1) {
            expected.odd_sum += x;
            expected.odd_before += lane < found.lane ? x : 0;
            expected.first_odd = x;
            expected.is_elected = lane == found.lane;
        }
    }
    return expected;
}

static void sub_group_collectives_heed_inactive_lanes(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(global int *in, global int16 *out) {\n"
        "  size_t i = get_global_linear_id(); int x = in[i]; int4 odd = 0;\n"
        "  uint size = get_sub_group_size(); uint4 ballot = sub_group_ballot(x & 1);\n"
        "  if (x & 1) odd = (int4)(sub_group_non_uniform_reduce_add(x),\n"
        "    sub_group_non_uniform_scan_exclusive_add((double)x),\n"
        "    sub_group_broadcast_first((short)x), sub_group_elect());\n"
        "  out[i] = (int16)(get_sub_group_id(), get_sub_group_local_id(), size,\n"
        "    get_num_sub_groups(), sub_group_reduce_add((float)x),\n"
        "    sub_group_scan_exclusive_add((long)x), sub_group_shuffle(x, size - 1), ballot.x, "
        "odd,\n"
        "    get_max_sub_group_size() > 1 ? sub_group_clustered_reduce_max(x, 2) : x,\n"
        "    sub_group_ballot_bit_count(ballot), sub_group_all(x & 1),\n"
        "    get_max_sub_group_size() - sub_group_ballot_bit_count((uint4)UINT_MAX)); }";
    static struct sub_group_result out[TOTAL];
    fill_inputs();
    DEVICE_RUN(source, two_groups, WHOLE(inputs), WHOLE(out));
    int id = 0;
    int lane = 0;
    for (size_t i = 0; i < TOTAL; i++) {
        assert_int_equal(out[i].id, id);
        assert_int_equal(out[i].lane, lane);
        assert_in_range(out[i].size, lane + 1, (size_t)lane + GROUP - i % GROUP);
        struct sub_group_result expected = expected_in_sub_group(i, out[i]);
        assert_memory_equal(&out[i], &expected, sizeof expected);
        lane = (lane + 1) % out[i].size;
        id = (id + (lane == 0)) % out[i].count;
    }
    assert_int_equal(id, 0);
}

enum { SIDE = 11, CUBE = SIDE * SIDE * SIDE };

struct place_in_groups {
    cl_uint linear_id, group_items, id, lane, size, largest, count, enqueued_count;
    cl_uint id_sum, next_linear_id, unused[6];
};

static size_t ask_about_sub_groups(cl_kernel kernel, cl_uint name, const size_t local[3])
{
    size_t answer = 0;
    assert_cl(clGetKernelSubGroupInfo(kernel, cl.device, name, 3 * sizeof *local, local,
                                      sizeof answer, &answer, NULL));
    return answer;
}

static void check_places(cl_kernel kernel, const size_t global[3], const size_t local[3])
{
    static struct place_in_groups places[CUBE];
    cl_mem out = opencl_buffer(NULL, sizeof places);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 3, (size_t[]){7, 8, 9}, global, local, 0,
                                     NULL, NULL));
    opencl_read(out, places, sizeof places);
    assert_cl(clReleaseMemObject(out));
    size_t width = ask_about_sub_groups(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local),
           count = ask_about_sub_groups(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local);
    for (size_t i = 0; i < global[0] * global[1] * global[2]; i++) {
        size_t linear = 0, items = 1;
        for (size_t dim = 0, rest = i; dim < 3; rest /= global[dim++]) {
            size_t id = rest % global[dim], start = id - id % local[dim];
            linear += (id - start) * items;
            items *= MIN(local[dim], global[dim] - start);
        }
        size_t first = linear - linear % width, size = MIN(width, items - first);
        size_t expected[] = {linear,
                             items,
                             linear / width,
                             linear % width,
                             size,
                             width,
                             DIVIDE_UP(items, width),
                             count,
                             first * size + size * (size - 1) / 2,
                             (linear + 1) % items};
        for (size_t k = 0; k < COUNT(expected); k++)
            assert_int_equal(((const cl_uint *)&places[i])[k], expected[k]);
    }
}

/* There are more shapes than a kernel gets variants, so the last ones run as general code. */
static void only_the_last_sub_group_is_smaller(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(global uint16 *out) { local uint ids[4096]; uint own[2];\n"
        "  uint i = get_local_linear_id(), n = get_local_size(0) * get_local_size(1) *\n"
        "    get_local_size(2); ids[i] = i; own[i & 1] = sub_group_reduce_add(i);\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  out[get_global_linear_id()] = (uint16)(i, n, get_sub_group_id(),\n"
        "    get_sub_group_local_id(), get_sub_group_size(), get_max_sub_group_size(),\n"
        "    get_num_sub_groups(), get_enqueued_num_sub_groups(), own[ids[i] & 1],\n"
        "    ids[(i + 1) % n], 0, 0, (uint4)0); }";
    static const size_t shapes[][2][3] = {
        {{40, 6, 1}, {20, 3, 1}},        {{32, 4, 4}, {16, 2, 2}}, {{37, 5, 3}, {16, 2, 2}},
        {{2, 26, 1}, {1, 13, 1}},        {{45, 1, 1}, {20, 1, 1}}, {{6, 6, 6}, {3, 3, 3}},
        {{SIDE, SIDE, SIDE}, {5, 4, 3}}, {{2, 2, 2}, {1, 2, 1}},   {{32, 4, 1}, {16, 4, 1}}};
    cl_kernel kernel = opencl_kernel(source, "-cl-std=CL3.0", "test");
    for (size_t i = 0; i < COUNT(shapes); i++)
        check_places(kernel, shapes[i][0], shapes[i][1]);
    assert_cl(clReleaseKernel(kernel));
}

static void asynchronous_copies_gather_and_scatter(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(global int *in, global int *out) { local int staged[74];\n"
        "  event_t event = async_work_group_strided_copy(staged, in, 74, 3, 0);\n"
        "  wait_group_events(1, &event);\n"
        "  event = async_work_group_copy(out, staged, 74, 0);\n"
        "  wait_group_events(1, &event); }";
    int out[TOTAL / 3] = {0};
    fill_inputs();
    DEVICE_RUN(source, ((struct device_range){{5, 2}, {5, 2}}), WHOLE(inputs), WHOLE(out));
    for (size_t i = 0; i < COUNT(out); i++)
        assert_int_equal(out[i], inputs[3 * i]);
}

static void atomics_lose_no_update(void **state)
{
    (void)state;
    static const char source[] =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
        "kernel void test(global int *ints, global long *longs) { int i = get_global_id(0);\n"
        "  local int count; if (get_local_id(0) == 0) count = 0;\n"
        "  barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(&count); barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  if (get_local_id(0) == 0) atomic_add(&ints[0], count);\n"
        "  atomic_min(&ints[1], -i); atomic_max((global uint *)&ints[2], -i);\n"
        "  atomic_add(&ints[3], !atomic_flag_test_and_set((global atomic_flag *)&ints[4]));\n"
        "  global atomic_int *object = (global atomic_int *)&ints[5]; int seen = 0;\n"
        "  while (!atomic_compare_exchange_weak(object, &seen, seen + 2)) {}\n"
        "  atom_add(&longs[0], 1L << 32);\n"
        "  atomic_fetch_sub_explicit((global atomic_long *)&longs[1], i, memory_order_relaxed); }";
    enum { ITEM_COUNT = 6000 };
    int ints[6] = {0};
    int64_t longs[2] = {0};
    DEVICE_RUN(source, ((struct device_range){{ITEM_COUNT}, {60}}), WHOLE(ints), WHOLE(longs));
    assert_memory_equal(ints, ((int[]){ITEM_COUNT, 1 - ITEM_COUNT, -1, 1, 1, 2 * ITEM_COUNT}),
                        sizeof ints);
    assert_int_equal(longs[0], (int64_t)ITEM_COUNT << 32);
    assert_int_equal(longs[1], -ITEM_COUNT * (ITEM_COUNT - 1) / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_group_collectives_follow_one_another),
        cmocka_unit_test(sub_group_collectives_heed_inactive_lanes),
        cmocka_unit_test(only_the_last_sub_group_is_smaller),
        cmocka_unit_test(asynchronous_copies_gather_and_scatter),
        cmocka_unit_test(atomics_lose_no_update),
    };
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
