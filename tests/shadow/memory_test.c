/* Initialisation through each of the host's ways to memory, races through aliases, and what the
 * reports say. */
#include "shadow/findings.h"

enum { INTS = 256, BYTES = INTS * sizeof(int), HALF = BYTES / 2, SIDE = 16 };

static const char source[] =
    "kernel void use(global const int *in, global int *out) {\n"
    "    out[get_global_id(0)] = in[get_global_id(0)] + 1;\n"
    "}\n"
    "kernel void copy(global const int *in, global int *out) {\n"
    "    out[get_global_id(0)] = in[get_global_id(0)];\n"
    "}\n"
    "kernel void use_pixels(read_only image2d_t in, global int *out) {\n"
    "    int i = get_global_id(0);\n"
    "    out[i] = read_imagei(in, (int2)(i % 16, i / 16)).x + 1;\n"
    "}\n"
    "kernel void pass_on(global const int *in, global int *out) {\n"
    "    if (get_global_id(0) == 3) out[0] = 1;\n"
    "    if (get_global_id(0) == 200) out[1] = in[128];\n"
    "}\n"
    "kernel void set_flags(global const int *in, global int *out) {\n"
    "    for (int i = 0; i < 4096; i++) out[i] = i + 1;\n"
    "}\n"
    "kernel void copy_pixels(read_only image2d_t in, write_only image2d_t out) {\n"
    "    int2 at = (int2)(get_global_id(0) % 16, get_global_id(0) / 16);\n"
    "    write_imagei(out, at, read_imagei(in, at));\n"
    "}\n"
    "kernel void add_pixels(read_only image2d_t in, write_only image2d_t out) {\n"
    "    int2 at = (int2)(get_global_id(0) % 16, get_global_id(0) / 16);\n"
    "    write_imagei(out, at, read_imagei(in, at) + 1);\n"
    "}\n"
    "kernel void through(global const ulong *in, global int *out) {\n"
    "    ((global int *)*in)[get_global_id(0) / 2] = get_global_id(0);\n"
    "}\n";

static const int numbers[INTS];

/* Repeats of a finding are folded, so each launch gets line numbers of its own. */
static void run(const char *name, cl_mem in, cl_mem out, size_t items)
{
    static unsigned launches;
    static cl_program program;
    static size_t seen_bytes;
    char text[sizeof source + 32];
    if (!program || (size_t)ftell(findings_file) != seen_bytes) {
        seen_bytes = (size_t)ftell(findings_file);
        snprintf(text, sizeof text, "#line %u\n%s", 100 * launches++ + 1, source);
        if (program)
            assert_cl(clReleaseProgram(program));
        program = opencl_program(text, "");
    }
    cl_kernel kernel = opencl_kernel_of(program, name);
    opencl_set_mem(kernel, 0, in);
    opencl_set_mem(kernel, 1, out);
    assert_cl(opencl_launch(kernel, items, 0));
    assert_cl(clReleaseKernel(kernel));
}

/* That a kernel finds the first `good` ints or pixels of `mem` initialised, and no others. */
static void assert_initialised(cl_mem mem, size_t count, size_t good)
{
    cl_mem_object_type type;
    assert_cl(clGetMemObjectInfo(mem, CL_MEM_TYPE, sizeof type, &type, NULL));
    cl_mem out = fresh_buffer(BYTES);
    run(type == CL_MEM_OBJECT_BUFFER ? "use" : "use_pixels", mem, out, count);
    assert_cl(clReleaseMemObject(out));
    if (good == count) {
        assert_no_finding();
        return;
    }
    json_t *finding = take_one_finding("uninitialized-read");
    json_int_t first = 0, times = 0;
    const char *label = "";
    assert_int_equal(json_unpack(finding, "{s:{s:[I]}, s:I, s:[{s:s}]}", "kernel", "work_item",
                                 &first, "count", &times, "related", "label", &label),
                     0);
    assert_int_equal(first, good);
    assert_int_equal(times, count - good);
    assert_string_equal(label, "'in' created");
    json_decref(finding);
}

static cl_mem half_written(void)
{
    cl_mem buffer = fresh_buffer(BYTES);
    assert_cl(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, HALF, numbers, 0, NULL, NULL));
    return buffer;
}

static cl_mem second_half(cl_mem buffer)
{
    cl_int err = CL_SUCCESS;
    cl_mem half = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){HALF, HALF}, &err);
    assert_cl(err);
    return half;
}

static void follows_writes_fills_and_sub_buffers(void **state)
{
    (void)state;
    cl_mem buffer = half_written(), half = second_half(buffer);
    assert_initialised(buffer, INTS, INTS / 2);
    assert_cl(clEnqueueFillBuffer(cl.queue, half, numbers, sizeof(int), 0, 40, 0, NULL, NULL));
    assert_initialised(half, INTS / 2, 10);
    assert_initialised(buffer, INTS / 2 + 10, INTS / 2 + 10);
    assert_cl(clReleaseMemObject(half));
    assert_cl(clReleaseMemObject(buffer));
}

static void follows_copies_by_the_host_and_by_kernels(void **state)
{
    (void)state;
    cl_mem first = half_written(), second = opencl_buffer(NULL, BYTES), third = fresh_buffer(BYTES);
    assert_cl(clEnqueueCopyBuffer(cl.queue, first, second, 0, 8, BYTES - 8, 0, NULL, NULL));
    run("copy", second, third, INTS);
    assert_no_finding();
    assert_initialised(third, INTS, INTS / 2 + 2);
    assert_cl(clReleaseMemObject(first));
    assert_cl(clReleaseMemObject(second));
    assert_cl(clReleaseMemObject(third));
}

static void *map_for_writing(cl_mem buffer)
{
    return clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL,
                              NULL);
}

static void follows_maps_for_writing(void **state)
{
    (void)state;
    cl_mem buffer = fresh_buffer(BYTES);
    static const size_t ends[] = {INTS / 2, INTS - 1, INTS};
    for (size_t i = 0, done = 0; i < COUNT(ends); i++) {
        int *mapped = map_for_writing(buffer);
        for (; done < ends[i]; done++)
            mapped[done] = 0; /* which is what new memory holds */
        assert_cl(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
        assert_initialised(buffer, INTS, done);
    }
    assert_cl(clReleaseMemObject(buffer));
}

/* The host's bytes are those that were there, but for every fourth. */
static void takes_no_written_byte_for_unwritten(void **state)
{
    (void)state;
    cl_mem buffer = fresh_buffer(BYTES);
    char *mapped = map_for_writing(buffer), written[HALF], read[HALF];
    for (size_t i = 0; i < HALF; i += 4)
        mapped[i]++;
    memcpy(written, mapped, HALF);
    assert_cl(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
    assert_initialised(buffer, INTS / 2, INTS / 2);
    opencl_read(buffer, read, HALF);
    assert_memory_equal(read, written, HALF);
    assert_cl(clReleaseMemObject(buffer));
}

static void finds_a_member_that_the_host_leaves_out(void **state)
{
    (void)state;
    cl_mem buffer = fresh_buffer(BYTES), out = fresh_buffer(BYTES);
    int *mapped = map_for_writing(buffer);
    for (size_t i = 0; i < INTS; i++)
        if (i % 4 != 1)
            mapped[i] = 0;
    assert_cl(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
    run("use", buffer, out, INTS);
    json_decref(take_one_finding("uninitialized-read"));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseMemObject(out));
}

static cl_mem fresh_image(void)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    return clCreateImage(cl.context, 0, &(cl_image_format){CL_RGBA, CL_SIGNED_INT8}, &shape, NULL,
                         NULL);
}

static void follows_images(void **state)
{
    (void)state;
    cl_mem image = fresh_image(), copy = fresh_image();
    assert_cl(clEnqueueWriteImage(cl.queue, image, CL_FALSE, (size_t[]){0, 0, 0},
                                  (size_t[]){SIDE, 3, 1}, 0, 0, numbers, 0, NULL, NULL));
    run("copy_pixels", image, copy, INTS);
    assert_no_finding();
    assert_initialised(copy, INTS, (size_t)3 * SIDE);
    run("add_pixels", image, copy, INTS);
    json_decref(take_one_finding("uninitialized-read"));
    assert_cl(clEnqueueFillImage(cl.queue, image, numbers, (size_t[]){0, 3, 0},
                                 (size_t[]){SIDE, SIDE - 3, 1}, 0, NULL, NULL));
    assert_initialised(image, INTS, INTS);
    assert_cl(clReleaseMemObject(image));
    assert_cl(clReleaseMemObject(copy));
}

static void follows_coarse_svm(void **state)
{
    (void)state;
    char *shared = clSVMAlloc(cl.context, 0, BYTES, 0);
    cl_mem whole = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES, shared, NULL),
           other = half_written();
    assert_cl(clEnqueueSVMMemFill(cl.queue, shared, numbers, sizeof(int), 40, 0, NULL, NULL));
    assert_cl(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared + 40, numbers, 8, 0, NULL, NULL));
    assert_cl(clEnqueueReadBuffer(cl.queue, other, CL_TRUE, 0, 8, shared + 48, 0, NULL, NULL));
    assert_initialised(whole, INTS, 14);
    assert_cl(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, 0, NULL, NULL));
    memset(shared + 56, 0, HALF - 56);
    assert_cl(clEnqueueSVMUnmap(cl.queue, shared, 0, NULL, NULL));
    assert_initialised(whole, INTS, INTS / 2);
    assert_cl(clReleaseMemObject(whole));
    assert_cl(clReleaseMemObject(other));
    clSVMFree(cl.context, shared);
}

static void CL_CALLBACK clear(void *args)
{
    memset(*(void **)args, 0, BYTES);
}

static void trusts_what_the_host_may_write_unseen(void **state)
{
    (void)state;
    void *shared = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    cl_mem own = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES, shared, NULL);
    cl_mem native = fresh_buffer(BYTES), args = native;
    assert_cl(clEnqueueNativeKernel(cl.queue, clear, (void *)&args, sizeof(cl_mem), 1, &native,
                                    (const void *[]){(const void *)&args}, 0, NULL, NULL));
    assert_initialised(own, INTS, INTS);
    assert_initialised(native, INTS, INTS);
    assert_cl(clReleaseMemObject(own));
    assert_cl(clReleaseMemObject(native));
    clSVMFree(cl.context, shared);
}

static void names_both_sides_of_a_race_through_a_sub_buffer(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, BYTES), half = second_half(buffer);
    run("pass_on", buffer, buffer, INTS);
    assert_no_finding();
    run("pass_on", buffer, half, INTS);
    json_t *finding = take_one_finding("data-race");
    json_int_t lines[2] = {0}, items[2] = {0};
    assert_int_equal(json_unpack(finding, "{s:{s:I, s:[I], s:{s:I, s:[I]}}}", "kernel", "line",
                                 &lines[0], "work_item", &items[0], "other", "line", &lines[1],
                                 "work_item", &items[1]),
                     0);
    assert_int_equal(lines[0] % 100, 13);
    assert_int_equal(items[0], 200);
    assert_int_equal(lines[1] % 100, 12);
    assert_int_equal(items[1], 3);
    json_decref(finding);
    assert_cl(clReleaseMemObject(half));
    assert_cl(clReleaseMemObject(buffer));
}

static void finds_a_race_through_a_stored_pointer(void **state)
{
    (void)state;
    void *shared = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    cl_mem pointer = opencl_buffer((void *)&shared, sizeof shared),
           target = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES, shared, NULL);
    run("through", pointer, target, INTS);
    json_decref(take_one_finding("data-race"));
    assert_cl(clReleaseMemObject(pointer));
    assert_cl(clReleaseMemObject(target));
    clSVMFree(cl.context, shared);
}

static void writes_of_one_value_race_only_if_asked(void **state)
{
    (void)state;
    cl_mem flags = fresh_buffer(4096 * sizeof(int));
    run("set_flags", NULL, flags, INTS);
    if (getenv("BELAY_SAME_VALUE_RACES"))
        json_decref(take_one_finding("data-race"));
    else
        assert_no_finding();
    assert_cl(clReleaseMemObject(flags));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_writes_fills_and_sub_buffers),
        cmocka_unit_test(follows_copies_by_the_host_and_by_kernels),
        cmocka_unit_test(follows_maps_for_writing),
        cmocka_unit_test(takes_no_written_byte_for_unwritten),
        cmocka_unit_test(finds_a_member_that_the_host_leaves_out),
        cmocka_unit_test(follows_images),
        cmocka_unit_test(follows_coarse_svm),
        cmocka_unit_test(finds_a_race_through_a_stored_pointer),
        cmocka_unit_test(trusts_what_the_host_may_write_unseen),
        cmocka_unit_test(names_both_sides_of_a_race_through_a_sub_buffer),
        cmocka_unit_test(writes_of_one_value_race_only_if_asked),
    };
    return cmocka_run_group_tests(tests, findings_set_up, findings_tear_down);
}
