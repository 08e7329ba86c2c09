/* Which gaps in what the host reads back get a warning, and how it is worded. */
#include "shadow/findings.h"

enum { INTS = 256, BYTES = INTS * sizeof(int), SIDE = 16 };

static int host[INTS];

/* Each writes `out`, a new buffer of 256 ints. in[i] is i. */
static const char source[] =
    "#define KERNEL(name, type) kernel void name(global type *out, global int *in, int n)\n"
    "#define X ((int)get_global_id(0))\n"
    "#define Y ((int)get_global_id(1))\n"
    "typedef struct { char tag; long value; } padded;\n"
    "KERNEL(each, int) { out[X] = X; }\n"
    "KERNEL(first_n, int) { if (X < n) out[X] = X; }\n"
    "KERNEL(all_but_last, int) { if (X < n - 1) out[X] = X; }\n"
    "KERNEL(every_other, int) { out[2 * X] = X; }\n"
    "KERNEL(grid, int) { if (X < n && Y < 256 / n) out[Y * n + X] = X; }\n"
    "KERNEL(rows, int) { if (X < n) out[Y * 32 + X] = X; }\n"
    "KERNEL(inner, int) { if (X % 15 && Y % 15) out[Y * 16 + X] = X; }\n"
    "KERNEL(structs, padded) { out[X].tag = 1; out[X].value = X; }\n"
    "KERNEL(cast_structs, int) { padded p; p.tag = 1; p.value = X; ((global padded *)out)[X] = p; "
    "}\n"
    "KERNEL(one_struct, padded) { padded p; p.tag = 1; p.value = X; *out = p; }\n"
    "KERNEL(triples, float3) { out[X].x = out[X].y = out[X].z = X; }\n"
    "KERNEL(stored_triples, float) { vstore3((float3)X, 0, out + 4 * X); }\n"
    "KERNEL(appended, int) { if (X < n) out[atomic_inc(in)] = X; }\n"
    "KERNEL(counted, int) { if (X < in[9]) out[X] = X; }\n"
    "KERNEL(own_lists, int) {\n"
    "    for (int i = 0, used = 0; i < 8; i++) if (in[X + i] % 3) out[8 * X + used++] = i; }\n"
    "KERNEL(copy, int) { out[X] = in[X]; }\n"
    "kernel void paint(write_only image2d_t out) { write_imagei(out, (int2)(X, Y), X); }\n";

static cl_program program;

static void launch(const char *name, cl_mem out, cl_mem in, cl_int n, const size_t global[2])
{
    cl_kernel kernel = opencl_kernel_of(program, name);
    opencl_set_mem(kernel, 0, out);
    if (in) {
        opencl_set_mem(kernel, 1, in);
        assert_cl(clSetKernelArg(kernel, 2, sizeof n, &n));
    }
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, global[1] ? 2 : 1, NULL, global, NULL, 0,
                                     NULL, NULL));
    assert_cl(clReleaseKernel(kernel));
}

/* The caller releases it. */
static cl_mem written_by(const char *name, cl_int n, const size_t global[2])
{
    for (int i = 0; i < INTS; i++)
        host[i] = i;
    cl_mem in = opencl_buffer(host, BYTES), out = fresh_buffer(BYTES);
    launch(name, out, in, n, global);
    assert_cl(clReleaseMemObject(in));
    return out;
}

static void assert_warning(const char *detail, const char *hint)
{
    json_t *finding = take_one_finding("uninitialized-read");
    assert_string_equal(finding_text(finding, "severity"), "warning");
    if (!strstr(finding_text(finding, "message"), detail) ||
        !strstr(finding_text(finding, "hint"), hint))
        fail_msg("it says: %s\n%s", finding_text(finding, "message"),
                 finding_text(finding, "hint"));
    json_decref(finding);
}

/* A finding is written once for each place in the host, so this cannot be a function. */
#define ASSERT_GAPS(name, n, width, height, detail, hint)                                          \
    do {                                                                                           \
        cl_mem out = written_by(name, n, (size_t[]){width, height});                               \
        assert_cl(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));     \
        assert_warning(detail, hint);                                                              \
        assert_cl(clReleaseMemObject(out));                                                        \
    } while (0)

static void says_which_elements_and_why(void **state)
{
    (void)state;
    ASSERT_GAPS("each", 0, 192, 0,
                "64 of the 256 elements read have no value: out[192] to out[255]\nkernel 'each'",
                "may be too small");
    ASSERT_GAPS("all_but_last", 256, 256, 0, "has no value: out[255]\n", "on a GPU");
    ASSERT_GAPS("every_other", 0, 128, 0, "out[1], out[3], out[5], and more up to out[255]",
                "on a GPU");
    ASSERT_GAPS("grid", 32, 8, 32, "a global size of 8 x 32", "wrong way round");
    ASSERT_GAPS("grid", 8, 32, 8, "out[64] to out[255]", "wrong way round");
    ASSERT_GAPS("inner", 0, 16, 16, "out[0] to out[16], out[31] to out[32]", "a border");
    ASSERT_GAPS("structs", 0, 60, 0, "out[60] to out[63]", "may be too small");
}

static void is_silent_on_padding_and_lists(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        cl_int n;
        size_t global[2];
    } launches[] = {{"structs", 0, {64}},  {"cast_structs", 0, {64}},   {"one_struct", 0, {1}},
                    {"triples", 0, {64}},  {"stored_triples", 0, {64}}, {"first_n", 250, {256}},
                    {"rows", 30, {32, 8}}, {"appended", 20, {64}},      {"appended", 0, {64}},
                    {"counted", 0, {256}}, {"own_lists", 0, {32}}};
    for (size_t i = 0; i < COUNT(launches); i++) {
        cl_mem out = written_by(launches[i].name, launches[i].n, launches[i].global),
               copy = fresh_buffer(BYTES);
        opencl_read(out, host, BYTES);
        assert_cl(clEnqueueCopyBuffer(cl.queue, out, copy, 0, 0, BYTES, 0, NULL, NULL));
        opencl_read(copy, host, BYTES);
        assert_no_finding();
        assert_cl(clReleaseMemObject(out));
        assert_cl(clReleaseMemObject(copy));
    }
    cl_mem structs = written_by("structs", 0, (size_t[]){64, 0}), words = fresh_buffer(BYTES);
    launch("copy", words, structs, 0, (size_t[]){INTS, 0});
    opencl_read(words, host, BYTES);
    assert_no_finding();
    assert_cl(clReleaseMemObject(structs));
    assert_cl(clReleaseMemObject(words));
}

static void judges_only_what_is_read(void **state)
{
    (void)state;
    cl_mem out = written_by("inner", 0, (size_t[]){SIDE, SIDE}), copy = fresh_buffer(BYTES);
    size_t origin[] = {sizeof(int), 1, 0}, zero[3] = {0}, region[] = {14 * sizeof(int), 14, 1};
    assert_cl(clEnqueueReadBufferRect(cl.queue, out, CL_TRUE, origin, zero, region,
                                      SIDE * sizeof(int), 0, 0, 0, host, 0, NULL, NULL));
    assert_no_finding();
    region[1]++;
    assert_cl(clEnqueueReadBufferRect(cl.queue, out, CL_TRUE, origin, zero, region,
                                      SIDE * sizeof(int), 0, 0, 0, host, 0, NULL, NULL));
    assert_warning("14 of the 210 elements read have no value: out[241] to out[254]", "");
    assert_cl(clEnqueueCopyBuffer(cl.queue, out, copy, 960, 0, 64, 0, NULL, NULL));
    assert_cl(clEnqueueReadBuffer(cl.queue, copy, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
    assert_warning("out[240] to out[255]\nkernel 'inner'", "");
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseMemObject(copy));
}

static void is_silent_on_pools_and_staging(void **state)
{
    (void)state;
    cl_mem pool = clCreateBuffer(cl.context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL),
           part = clCreateSubBuffer(pool, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){512, 256}, NULL);
    void *pinned =
        clEnqueueMapBuffer(cl.queue, pool, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    assert_cl(clEnqueueUnmapMemObject(cl.queue, pool, pinned, 0, NULL, NULL));
    assert_no_finding();
    assert_cl(clEnqueueReadBuffer(cl.queue, pool, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
    assert_warning("none of the 1024 bytes", "");
    assert_cl(clEnqueueWriteBuffer(cl.queue, pool, CL_TRUE, 0, 64, host, 0, NULL, NULL));
    opencl_read(pool, host, BYTES);
    launch("each", part, part, 0, (size_t[]){64, 0});
    opencl_read(pool, host, BYTES);
    assert_no_finding();
    assert_cl(clReleaseMemObject(part));
    assert_cl(clReleaseMemObject(pool));
}

static void names_pixels(void **state)
{
    (void)state;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    cl_mem image = clCreateImage(cl.context, 0, &(cl_image_format){CL_RGBA, CL_SIGNED_INT8}, &shape,
                                 NULL, NULL);
    size_t zero[3] = {0}, region[] = {SIDE, SIDE, 1};
    launch("paint", image, NULL, 0, (size_t[]){SIDE, 12});
    assert_cl(
        clEnqueueReadImage(cl.queue, image, CL_TRUE, zero, region, 0, 0, host, 0, NULL, NULL));
    assert_warning("64 of the 256 pixels read have no value: (0,12,0) to (15,15,0)", "");
    assert_cl(clReleaseMemObject(image));
}

static int set_up(void **state)
{
    if (findings_set_up(state))
        return 1;
    program = opencl_program(source, "");
    return 0;
}

static int tear_down(void **state)
{
    return clReleaseProgram(program) || findings_tear_down(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(says_which_elements_and_why),
                                       cmocka_unit_test(is_silent_on_padding_and_lists),
                                       cmocka_unit_test(judges_only_what_is_read),
                                       cmocka_unit_test(is_silent_on_pools_and_staging),
                                       cmocka_unit_test(names_pixels)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
