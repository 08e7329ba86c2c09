/* Launches large enough for threads to overtake one another, and for the budget to bind. */
#include <sys/resource.h>
#include <unistd.h>

#include "shadow/findings.h"

enum { GROUP_ITEMS = 64, ITEMS = 1 << 16, LARGE_BYTES = 4 << 20 };

static void launch(const char *source, cl_mem buffer, size_t items)
{
    cl_program program = opencl_program(source, "-cl-std=CL3.0");
    cl_kernel kernel = opencl_kernel_of(program, "k");
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(opencl_launch(kernel, items, GROUP_ITEMS));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

static void assert_race(json_int_t item, json_int_t other_item, json_int_t count)
{
    json_t *finding = take_one_finding("data-race");
    json_int_t found[3] = {0};
    assert_int_equal(json_unpack(finding, "{s:{s:[I], s:{s:[I]}}, s:I}", "kernel", "work_item",
                                 &found[0], "other", "work_item", &found[1], "count", &found[2]),
                     0);
    assert_int_equal(found[0], item);
    assert_int_equal(found[1], other_item);
    assert_int_equal(found[2], count);
    json_decref(finding);
}

/* The compiler knows neither the sizes nor the arguments. */
static void tells_from_each_launch_whether_places_are_shared(void **state)
{
    (void)state;
    static const struct {
        size_t global[3];
        cl_int width, pitch;
        bool races;
    } launches[] = {{{64, 4, 1}, 64, 64, false},
                    {{64, 4, 1}, 50, 50, false},
                    {{64, 4, 1}, 51, 50, true},
                    {{64, 1, 1}, 64, 0, false},
                    {{64, 4, 2}, 64, 64, true}};
    cl_mem buffer = opencl_buffer(NULL, 1024);
    for (size_t i = 0; i < COUNT(launches); i++) {
        char source[300]; /* a line of its own, since a finding is written only once */
        snprintf(source, sizeof source,
                 "#line %zu\nkernel void k(global int *out, int width, int pitch) {\n"
                 "int x = get_global_id(0), y = get_global_id(1);\n"
                 "if (x < width) out[y * pitch + x] += 1; }",
                 1000 * (i + 1));
        cl_program program = opencl_program(source, "");
        cl_kernel kernel = opencl_kernel_of(program, "k");
        opencl_set_mem(kernel, 0, buffer);
        assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &launches[i].width));
        assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_int), &launches[i].pitch));
        assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 3, NULL, launches[i].global, NULL, 0,
                                         NULL, NULL));
        if (launches[i].races)
            json_decref(take_one_finding("data-race"));
        else
            assert_no_finding();
        assert_cl(clReleaseKernel(kernel));
        assert_cl(clReleaseProgram(program));
    }
    assert_cl(clReleaseMemObject(buffer));
}

/* The first group is slow, so with threads the others meet in the cell before it comes. */
static void names_the_same_pair_with_any_threads(void **state)
{
    (void)state;
    static int numbers[ITEMS + 1];
    cl_mem buffer = opencl_buffer(NULL, sizeof numbers);
    launch("kernel void k(global int *data) {\n"
           "    int i = get_global_id(0), noise = ++data[i + 1];\n"
           "    for (int step = 0; step < (i ? 1 : 1 << 22); step++) noise = noise * noise + 1;\n"
           "    if (get_local_id(0) == 0) data[0] = i | (noise & 1);\n"
           "}",
           buffer, ITEMS);
    assert_race(GROUP_ITEMS, 0, ITEMS / GROUP_ITEMS - 1);
    opencl_read(buffer, numbers, sizeof numbers);
    for (size_t i = 1; i < COUNT(numbers); i++)
        assert_int_equal(numbers[i], 1); /* a replay has left no trace */
    assert_cl(clReleaseMemObject(buffer));
}

/* On one thread it would wait for ever, and so would a replay. */
static void survives_a_racing_group_that_waits_for_a_later_one(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, 2 * sizeof(int));
    launch("kernel void k(global int *data) {\n"
           "    if (get_local_id(0)) return;\n"
           "    data[1] = get_group_id(0);\n"
           "    if (get_group_id(0)) atomic_or(data, 1);\n"
           "    else while (!atomic_or(data, 0)) {}\n"
           "}",
           buffer, (size_t)2 * GROUP_ITEMS);
    json_decref(take_one_finding("data-race"));
    assert_cl(clReleaseMemObject(buffer));
}

/* Groups are 5 x 3, and 3 x 3 at the edge. Work-items 2 and 3 of the latter are in different rows
 * and in one sub-group. Work-item 8 writes with no barrier between. */
static void follows_sub_groups_across_rows(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void k(global int *data, int other) {\n"
        "    int i = get_group_id(0) ? get_local_linear_id() : -1;\n"
        "    if (i == 3) data[0] = 1;\n"
        "    if (other == 2 && get_max_sub_group_size() > 1) "
        "sub_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "    if (i == other && (other != 2 || get_max_sub_group_size() > 1)) data[0] = 2;\n"
        "}";
    cl_kernel kernel = opencl_kernel(source, "-cl-std=CL3.0", "k");
    cl_mem buffer = opencl_buffer(NULL, sizeof(int));
    opencl_set_mem(kernel, 0, buffer);
    for (cl_int other = 2; other <= 8; other += 6) {
        assert_cl(clSetKernelArg(kernel, 1, sizeof other, &other));
        assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, (size_t[]){8, 3},
                                         (size_t[]){5, 3}, 0, NULL, NULL));
        if (other == 2)
            assert_no_finding();
    }
    json_t *finding = take_one_finding("data-race");
    assert_non_null(strstr(finding_text(finding, "message"), "work-item (7,2,0) writes offset"));
    assert_non_null(strstr(finding_text(finding, "message"), "work-item (5,1,0) writes it"));
    json_decref(finding);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

static long peak_bytes(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss * 1024;
}

static void finds_one_race_among_shared_bytes_within_the_budget(void **state)
{
    (void)state;
    long before = peak_bytes();
    cl_mem buffer = fresh_buffer(LARGE_BYTES);
    launch("kernel void k(global char *data) {\n"
           "    size_t i = get_global_id(0);\n"
           "    data[i] = 1;\n"
           "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
           "    if (data[i ^ 1] + data[i ^ 2] + data[i ^ 37] == 3) barrier(CLK_GLOBAL_MEM_FENCE);\n"
           "    if (i == 70 || i == 71) data[70] = i;\n"
           "}",
           buffer, LARGE_BYTES);
    assert_race(71, 70, 1);
    assert_in_range(peak_bytes() - before, 0, (1 + 8) * LARGE_BYTES);
    assert_cl(clReleaseMemObject(buffer));
}

static void assert_gap(const char *words)
{
    json_t *finding = take_one_finding("unchecked");
    assert_non_null(strstr(finding_text(finding, "message"), words));
    json_decref(finding);
}

static void follows_releases_through_thousands_of_objects(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, (size_t)2 * ITEMS * sizeof(int));
    launch(
        "kernel void k(global atomic_int *data) {\n"
        "    global int *sums = (global int *)data + get_global_size(0);\n"
        "    if (get_local_id(0) % 8) return;\n"
        "    int turn = atomic_fetch_add_explicit(data, 1, memory_order_relaxed);\n"
        "    while (turn && !atomic_exchange_explicit(data + turn, 0, memory_order_acquire)) {}\n"
        "    sums[turn + 1] = sums[turn] + sums[turn / 2];\n"
        "    atomic_store_explicit(data + turn + 1, 1, memory_order_release);\n"
        "}",
        buffer, ITEMS / 4);
    assert_gap("more atomic objects");
    assert_cl(clReleaseMemObject(buffer));
}

static void names_the_variables_that_it_cannot_follow(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, GROUP_ITEMS * sizeof(int));
    launch("kernel void k(global int *data) {\n"
           "    int i = get_global_id(0), table[20000];\n"
           "    table[data[i]] = i;\n"
           "    if (table[0] != i) printf(\"%d\", i);\n"
           "}",
           buffer, GROUP_ITEMS);
    json_t *finding = take_one_finding("unchecked");
    assert_string_equal(strrchr(finding_text(finding, "message"), ':'), ": 'table'");
    json_decref(finding);
    assert_cl(clReleaseMemObject(buffer));
}

/* Leaves the process `room_bytes` of address space, and returns the limit that it had. */
static struct rlimit limit_memory(size_t room_bytes)
{
    struct rlimit before;
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    assert_non_null(file);
    assert_non_null(fgets(pages, sizeof pages, file));
    fclose(file);
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    rlim_t used_bytes = strtoul(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    assert_int_equal(
        setrlimit(RLIMIT_AS, &(struct rlimit){used_bytes + room_bytes, before.rlim_max}), 0);
    return before;
}

/* There is room for the buffer, but for nothing else of its size. */
static void runs_without_shadow_memory(void **state)
{
    (void)state;
    enum { HUGE_BYTES = 256 << 20 };
    cl_kernel kernel = opencl_kernel("kernel void k(global int *data) {\n"
                                     "    size_t i = get_global_id(0);\n"
                                     "    data[i] = i;\n"
                                     "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                     "    if (data[i ^ 1] == (i ^ 1)) atomic_inc(data + 1000);\n"
                                     "    mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                                     "}",
                                     "", "k");
    cl_mem small = opencl_buffer(NULL, 1001 * sizeof(int));
    opencl_set_mem(kernel, 0, small);
    assert_cl(
        opencl_launch(kernel, 512, GROUP_ITEMS)); /* so that no compiler starts under the limit */
    assert_no_finding();
    struct rlimit before = limit_memory(HUGE_BYTES + HUGE_BYTES / 2);
    cl_mem huge = fresh_buffer(HUGE_BYTES);
    assert_gap("an allocation");
    int numbers[1001] = {0};
    assert_cl(
        clEnqueueWriteBuffer(cl.queue, huge, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    opencl_set_mem(kernel, 0, huge);
    assert_cl(opencl_launch(kernel, 512, GROUP_ITEMS));
    opencl_read(huge, numbers, sizeof numbers);
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
    assert_int_equal(numbers[1000], 512);
    json_t *findings = findings_take();
    assert_int_equal(json_array_size(findings), 2);
    for (size_t i = 0; i < 2; i++)
        assert_string_equal(finding_text(json_array_get(findings, i), "kind"), "unchecked");
    json_decref(findings);
    assert_cl(clReleaseMemObject(huge));
    assert_cl(clReleaseMemObject(small));
    assert_cl(clReleaseKernel(kernel));
}

static int set_up(void **state)
{
    return findings_set_up_for("data-race,uninitialized-read", state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_from_each_launch_whether_places_are_shared),
        cmocka_unit_test(names_the_same_pair_with_any_threads),
        cmocka_unit_test(survives_a_racing_group_that_waits_for_a_later_one),
        cmocka_unit_test(follows_sub_groups_across_rows),
        cmocka_unit_test(finds_one_race_among_shared_bytes_within_the_budget),
        cmocka_unit_test(follows_releases_through_thousands_of_objects),
        cmocka_unit_test(names_the_variables_that_it_cannot_follow),
        cmocka_unit_test(runs_without_shadow_memory),
    };
    /* The run with one thread has only the cases that can work on one. */
    const char *threads = getenv("BELAY_THREADS");
    if (threads && !strcmp(threads, "1"))
        cmocka_set_skip_filter("survives_a_racing_group_*");
    return setenv("BELAY_THREADS", "2", 0) ||
           cmocka_run_group_tests(tests, set_up, findings_tear_down);
}
