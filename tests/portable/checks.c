/* Kernel checks on a vendor's device, as an application sees them. */
#include "portable/logged.h"

enum { ITEMS = 64, WORDS = 16 * ITEMS };

/* Something of everything that has to be written back as OpenCL C. */
static const char mixture[] =
    "typedef struct { char tag; float2 point; long big; } item;\n"
    "constant short table[5] = {-3, 1, 4, -1, 5};\n"
    "int pick(global int *global_one, local int *local_one, int i)\n"
    "{ return i & 1 ? global_one[i] : local_one[i % 8]; }\n"
    "kernel void mixture(global int *out, global int *in, item given, local int *shared) {\n"
    "    int i = get_global_id(0), own[6];\n"
    "    global int *row = out + 16 * i, *choices[2] = {in, in + 3};\n"
    "    shared[get_local_id(0)] = i * i;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (int k = 0; k < 6; k++) own[k] = in[i + k] / (k - 7) + table[(i + k) % 5];\n"
    "    row[0] = own[in[i] & 3] + pick(in, shared, i) + choices[in[i] >> 4 & 1][i];\n"
    "    float2 whole; int exponent;\n"
    "    float2 part = fract(given.point * (float)i, &whole);\n"
    "    row[1] = (int)(part.y * 64 + whole.x + 8 * frexp((float)i, &exponent)) + exponent;\n"
    "    vstore3(vload3(i, in).zxy + given.tag, 0, row + 2);\n"
    "    uchar4 bytes = as_uchar4(in[i]).wzyx;\n"
    "    row[5] = as_int(bytes > (uchar)99 ? bytes : add_sat(bytes, (uchar4)200));\n"
    "    row[6] = min((uint)in[i], 77u) + min(in[i], 77) + (int)(given.big * in[i] >> 37);\n"
    "    switch (in[i] & 7) { case 0: row[7] = 1; case 5: row[7] += 2; break; case 2: return; }\n"
    "    vstore_half(i / 4.0f, 0, (global half *)(row + 8));\n"
    "    row[9] = 4 * vload_half(0, (global half *)(row + 8)) + (char)in[i] % 5;\n"
    "    row[11] = get_global_size(given.tag + 6);\n"
    "    atomic_max(out + 15, in[i]);\n"
    "#if defined(__x86_64__) || defined(__NV_CL_C_VERSION)\n"
    "    row[10] = __OPENCL_C_VERSION__;\n"
    "#endif\n"
    "}\n";

static void run_mixture(cl_program program, cl_int *results)
{
    struct {
        cl_char tag;
        cl_float2 point;
        cl_long big;
    } given = {-5, {{0.375F, -1.125F}}, 0x123456789};
    cl_int inputs[WORDS];
    uint64_t seed = 1;
    for (size_t i = 0; i < WORDS; i++)
        inputs[i] = (cl_int)next_random(&seed) / 4;
    cl_kernel kernel = opencl_kernel_of(program, "mixture");
    cl_mem out = opencl_buffer(NULL, sizeof inputs);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, opencl_buffer(inputs, sizeof inputs));
    assert_cl(clSetKernelArg(kernel, 2, sizeof given, &given));
    assert_cl(clSetKernelArg(kernel, 3, 8 * sizeof(cl_int), NULL));
    assert_cl(opencl_launch(kernel, ITEMS, 8));
    opencl_read(out, results, sizeof inputs);
}

static void computes_what_the_drivers_own_build_does(void **state)
{
    (void)state;
    cl_int checked[WORDS], own[WORDS];
    cl_program program = opencl_program(mixture, NULL);
    run_mixture(program, checked);
    assert_string_equal(take_log(), "");
    run_mixture(through_unknown_binary(program), own);
    assert_mentions(take_log(), "kernel 'mixture' runs unchecked");
    assert_memory_equal(checked, own, sizeof own);
    assert_int_not_equal(own[16], 0);
}

static const char shift[] = "kernel void shift(global int *out, global int *in, int from, int to)\n"
                            "{\n"
                            "    int i = get_global_id(0);\n"
                            "    int value = in[i + from];\n"
                            "    out[i + to] = value + 1;\n"
                            "}\n";

static cl_kernel shift_kernel(void)
{
    static cl_kernel kernel;
    return kernel ? kernel : (kernel = opencl_kernel(shift, NULL, "shift"));
}

static cl_event launch_shift(cl_kernel kernel, cl_mem out, cl_int from, cl_int to)
{
    cl_event event = NULL;
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, opencl_buffer((cl_int[]){10, 20, 30, 40}, 4 * sizeof(cl_int)));
    assert_cl(clSetKernelArg(kernel, 2, sizeof from, &from));
    assert_cl(clSetKernelArg(kernel, 3, sizeof to, &to));
    assert_cl(
        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){4}, NULL, 0, NULL, &event));
    return event;
}

static void a_bad_read_gives_zero_and_shows_nothing_else(void **state)
{
    (void)state;
    cl_int results[4];
    cl_mem out = opencl_buffer(NULL, sizeof results);
    cl_event event = launch_shift(shift_kernel(), out, -2, 0);
    opencl_read(out, results, sizeof results);
    assert_memory_equal(results, ((cl_int[]){1, 1, 11, 21}), sizeof results);
    assert_int_equal(opencl_status(event), CL_COMPLETE);
    const char *log = take_log();
    assert_mentions(log, "program.cl:4:");
    assert_mentions(log,
                    "(0,0,0) reads 4 bytes at offset -8 of 'in', which holds 16 bytes; 1 more");
    cl_command_type type = 0;
    assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, CL_COMMAND_NDRANGE_KERNEL);

    cl_uint arg_count = 0;
    assert_cl(
        clGetKernelInfo(shift_kernel(), CL_KERNEL_NUM_ARGS, sizeof arg_count, &arg_count, NULL));
    assert_int_equal(arg_count, 4);
}

static _Atomic int notifications;

static void count_notification(const char *message, const void *info, size_t size, void *data)
{
    (void)info, (void)size, (void)data;
    notifications += strstr(message, "out-of-bounds write") != NULL;
}

static void a_dropped_write_fails_the_launch_once(void **state)
{
    (void)state;
    cl_int results[4];
    cl_mem out = opencl_buffer(NULL, sizeof results);
    int before = notifications;
    cl_event gate = opencl_user_event();
    assert_cl(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, NULL));
    cl_event event = launch_shift(shift_kernel(), out, 0, 1);
    assert_true(opencl_status(event) > CL_COMPLETE);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_true(opencl_status(event) < 0);
    assert_int_equal(notifications, before + 1);
    const char *log = take_log();
    assert_mentions(log, "work-item (3,0,0) writes 4 bytes at offset 16 of 'out'");
    assert_null(strstr(log, "api-error"));

    event = launch_shift(shift_kernel(), out, 0, 0);
    assert_cl(clWaitForEvents(1, &event));
    opencl_read(out, results, sizeof results);
    assert_int_equal(results[3], 41);
    assert_string_equal(take_log(), "");
}

static void a_null_buffer_is_named(void **state)
{
    (void)state;
    cl_event event = launch_shift(shift_kernel(), NULL, 0, 0);
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_mentions(take_log(), "'out', which is null");
    assert_cl(clFinish(cl.queue));
}

static void misaligned_and_read_only_writes_are_carried_out(void **state)
{
    (void)state;
    cl_kernel kernel =
        opencl_kernel("kernel void put(global char *odd, global int *fixed) {\n"
                      "    if (get_global_id(0)) *(global int *)(odd + 1) = 0x636261;\n"
                      "    else *fixed = 7;\n"
                      "}\n",
                      NULL, "put");
    char text[8];
    cl_int number = 0;
    cl_mem odd = opencl_buffer(NULL, sizeof text);
    cl_mem fixed = clCreateBuffer(cl.context, CL_MEM_READ_ONLY, sizeof number, NULL, NULL);
    opencl_set_mem(kernel, 0, odd);
    opencl_set_mem(kernel, 1, fixed);
    assert_cl(opencl_launch(kernel, 2, 0));
    opencl_read(odd, text, sizeof text);
    opencl_read(fixed, &number, sizeof number);
    assert_string_equal(text + 1, "abc");
    assert_int_equal(number, 7);
    const char *log = take_log();
    assert_mentions(log, "warning: misaligned write");
    assert_mentions(log, "warning: write to read-only memory");
}

static void an_unknown_binary_runs_untouched_and_is_said_to(void **state)
{
    (void)state;
    cl_int results[6];
    cl_kernel kernel =
        opencl_kernel_of(through_unknown_binary(opencl_program(shift, NULL)), "shift");
    cl_mem out = opencl_buffer(NULL, sizeof results);
    launch_shift(kernel, out, 0, 0);
    assert_cl(clFinish(cl.queue));
    assert_mentions(take_log(),
                    "'shift' runs unchecked [unchecked]\n  its program comes from a binary "
                    "that Belay did not see being made\n  hint: have it built once under Belay");
    launch_shift(kernel, out, 0, 2);
    opencl_read(out, results, sizeof results);
    assert_string_equal(take_log(), "");
    assert_memory_equal(results, ((cl_int[]){11, 21, 11, 21, 31, 41}), sizeof results);
}

static int set_up_with_callback(void **state)
{
    opencl_set_up(state);
    opencl_tear_down(state);
    cl.context = clCreateContext(NULL, 1, &cl.device, count_notification, NULL, NULL);
    cl.queue = opencl_queue(0);
    take_log();
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_what_the_drivers_own_build_does),
        cmocka_unit_test(a_bad_read_gives_zero_and_shows_nothing_else),
        cmocka_unit_test(a_dropped_write_fails_the_launch_once),
        cmocka_unit_test(a_null_buffer_is_named),
        cmocka_unit_test(misaligned_and_read_only_writes_are_carried_out),
        cmocka_unit_test(an_unknown_binary_runs_untouched_and_is_said_to),
    };
    return cmocka_run_group_tests(tests, set_up_with_callback, opencl_tear_down);
}
