/* --slice and long-kernel, with limits so short that every launch is past them. */
#include "portable/logged.h"

/* Rows of an odd number of work-groups make pieces run on from one row to the next. */
enum { FIELDS = 5, WIDTH = 2004, ITEMS = WIDTH * 6 * 4 };

static const size_t offset[] = {5, 0, 100}, size[] = {WIDTH, 6, 4}, local_size[] = {4, 2, 1};

static const char source[] =
    "kernel void where(global uint *out) {\n"
    "    size_t id = 0;\n"
    "    for (int d = 2; d >= 0; d--)\n"
    "        id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);\n"
    "    for (int d = 0; d < 3; d++) out[5 * id + d] = get_group_id(d);\n"
    "    out[5 * id + 3] = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);\n"
    "    out[5 * id + 4]++;\n"
    "}\n";

static cl_kernel where_kernel(void)
{
    static cl_kernel kernel;
    return kernel ? kernel : (kernel = opencl_kernel(source, NULL, "where"));
}

static cl_event run_and_verify(cl_command_queue queue, cl_event gate)
{
    static cl_uint results[ITEMS][FIELDS];
    cl_kernel kernel = where_kernel();
    cl_mem out = opencl_buffer(NULL, sizeof results);
    cl_event event = NULL;
    opencl_set_mem(kernel, 0, out);
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 3, offset, size, local_size, gate != NULL,
                                     gate ? &gate : NULL, &event));
    if (gate)
        assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clWaitForEvents(1, &event));
    opencl_read(out, results, sizeof results);
    for (cl_uint i = 0; i < ITEMS; i++) {
        cl_uint expected[FIELDS] = {i % WIDTH / 4, i / WIDTH % 6 / 2, i / WIDTH / 6, ITEMS / 8, 1};
        assert_memory_equal(results[i], expected, sizeof expected);
    }
    return event;
}

static cl_int read_time(cl_event event, cl_profiling_info name, cl_ulong *time_ns)
{
    return clGetEventProfilingInfo(event, name, sizeof *time_ns, time_ns, NULL);
}

static void pieces_behave_as_one_launch(void **state)
{
    (void)state;
    cl_command_queue queue = opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event event = run_and_verify(queue, NULL);
    const char *log = take_log();
    assert_mentions(log, "kernel 'where' holds the device for a long time [long-kernel]");
    assert_mentions(log, " pieces ran for ");
    assert_mentions(log, "'where' cannot be cut into slices of 1e-05 ms: a single work-group runs");
    cl_ulong start_ns = 0, end_ns = 0;
    assert_cl(read_time(event, CL_PROFILING_COMMAND_START, &start_ns));
    assert_cl(read_time(event, CL_PROFILING_COMMAND_END, &end_ns));
    assert_true(start_ns < end_ns);
}

static void a_launch_behind_a_user_event_is_not_waited_for(void **state)
{
    (void)state;
    run_and_verify(cl.queue, opencl_user_event());
}

static void a_queue_without_profiling_shows_none(void **state)
{
    (void)state;
    cl_ulong time_ns = 0;
    cl_command_queue_properties properties = 1;
    assert_int_equal(read_time(run_and_verify(cl.queue, NULL), CL_PROFILING_COMMAND_END, &time_ns),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_cl(
        clGetCommandQueueInfo(cl.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    assert_int_equal(properties, 0);
}

static void a_fault_in_a_later_piece_names_its_work_item(void **state)
{
    (void)state;
    cl_kernel kernel = where_kernel();
    opencl_set_mem(kernel, 0, opencl_buffer(NULL, sizeof(cl_uint) * FIELDS * (ITEMS - 3)));
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 3, offset, size, local_size, 0, NULL, NULL));
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_mentions(take_log(), "work-item (2006,5,103) writes 4 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_behave_as_one_launch),
        cmocka_unit_test(a_launch_behind_a_user_event_is_not_waited_for),
        cmocka_unit_test(a_queue_without_profiling_shows_none),
        cmocka_unit_test(a_fault_in_a_later_piece_names_its_work_item),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
