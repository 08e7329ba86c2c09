/* Image coordinates are checked on a vendor's device as on Belay's. */
#include "portable/logged.h"

enum { WIDTH = 4, HEIGHT = 3, DEPTH = 2 };

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
    "#define BOTH(name, type, place) \\\n"
    "  kernel void put_##name(write_only type image, int4 at, global float4 *out) \\\n"
    "  { write_imagef(image, at.place, (float4)(1)); } \\\n"
    "  kernel void get_##name(read_only type image, int4 at, global float4 *out) \\\n"
    "  { *out = read_imagef(image, at.place); }\n"
    "BOTH(row, image1d_t, x) BOTH(rows, image1d_array_t, xz) BOTH(plane, image2d_t, xy)\n"
    "BOTH(planes, image2d_array_t, xyzw) BOTH(solid, image3d_t, xyzw)\n"
    "kernel void sample(read_only image2d_t image, float4 at, global float4 *out, sampler_t how)\n"
    "{ *out = read_imagef(image, how, at.xy); }\n"
    "constant sampler_t bare = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST | "
    "CLK_NORMALIZED_COORDS_FALSE;\n"
    "kernel void pick(read_only image2d_t image, int4 at, global float4 *out)\n"
    "{ *out = read_imagef(image, bare, at.xy); }\n";

static cl_kernel create_kernel(const char *name, cl_mem_object_type type)
{
    static cl_program program;
    static cl_float pixels[WIDTH * HEIGHT * DEPTH * 4];
    program = program ? program : opencl_program(source, NULL);
    for (size_t i = 0; i < COUNT(pixels); i++)
        pixels[i] = 5;
    cl_image_desc shape = {type, WIDTH, HEIGHT, DEPTH, .image_array_size = DEPTH};
    cl_int err = CL_SUCCESS;
    cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, pixels, &err);
    assert_cl(err);
    cl_kernel kernel = opencl_kernel_of(program, name);
    opencl_set_mem(kernel, 0, image);
    return kernel;
}

/* What was read, or -1 if the launch failed. `at` is an int4 or a float4. */
static int run(cl_kernel kernel, const void *at)
{
    cl_float4 colour;
    cl_mem out = opencl_buffer(NULL, sizeof colour);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int4), at));
    opencl_set_mem(kernel, 2, out);
    assert_cl(opencl_launch(kernel, 1, 1));
    if (clFinish(cl.queue))
        return -1;
    opencl_read(out, &colour, sizeof colour);
    return (int)colour.s[0];
}

static const cl_int last[4] = {WIDTH - 1, HEIGHT - 1, DEPTH - 1};

static void a_write_outside_is_dropped(void **state)
{
    (void)state;
    static const struct {
        const char *kernel;
        cl_mem_object_type type;
        cl_int at[4];
        const char *report;
    } cases[] = {
        {"put_row",
         CL_MEM_OBJECT_IMAGE1D,
         {1 << 30},
         "(1073741824,0,0) of 'image', which is 4 x 1 x 1"},
        {"put_rows",
         CL_MEM_OBJECT_IMAGE1D_ARRAY,
         {1, 0, DEPTH},
         "(1,0,2) of 'image', which is 4 x 1 x 2"},
        {"put_plane", CL_MEM_OBJECT_IMAGE2D, {2, -1}, "(2,-1,0) of 'image', which is 4 x 3 x 1"},
        {"put_planes",
         CL_MEM_OBJECT_IMAGE2D_ARRAY,
         {0, 1, -7},
         "(0,1,-7) of 'image', which is 4 x 3 x 2"},
        {"put_solid",
         CL_MEM_OBJECT_IMAGE3D,
         {0, HEIGHT, 1},
         "(0,3,1) of 'image', which is 4 x 3 x 2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cl_kernel kernel = create_kernel(cases[i].kernel, cases[i].type);
        assert_int_equal(run(kernel, last), 0);
        assert_string_equal(take_log(), "");
        assert_int_equal(run(kernel, cases[i].at), -1);
        assert_mentions(take_log(), cases[i].report);
    }
}

static void a_read_outside_gives_zero_but_takes_the_nearest_layer(void **state)
{
    (void)state;
    cl_kernel kernel = create_kernel("get_planes", CL_MEM_OBJECT_IMAGE2D_ARRAY);
    assert_int_equal(run(kernel, (cl_int[4]){0, 0, DEPTH + 5}), 5);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(kernel, (cl_int[4]){WIDTH, 0, 1}), 0);
    assert_mentions(take_log(), "reads pixel (4,0,1) of 'image'");

    kernel = create_kernel("pick", CL_MEM_OBJECT_IMAGE2D);
    assert_int_equal(run(kernel, last), 5);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(kernel, (cl_int[4]){-1, 2}), 0);
    assert_mentions(take_log(), "reads pixel (-1,2,0) of 'image'");
}

static void set_sampler(cl_kernel kernel, cl_addressing_mode mode, cl_filter_mode filter)
{
    cl_sampler sampler = clCreateSampler(cl.context, CL_TRUE, mode, filter, NULL);
    assert_cl(clSetKernelArg(kernel, 3, sizeof(cl_sampler), (const void *)&sampler));
}

static void a_sampler_says_what_lies_outside(void **state)
{
    (void)state;
    static const cl_float inside[4] = {0.9F, 0.9F}, edge[4] = {1, 1}, outside[4] = {1.3F, 0.5F};
    cl_kernel kernel = create_kernel("sample", CL_MEM_OBJECT_IMAGE2D);
    set_sampler(kernel, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    assert_int_equal(run(kernel, outside), 5);
    set_sampler(kernel, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST);
    assert_int_equal(run(kernel, outside), 5);
    set_sampler(kernel, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
    assert_int_not_equal(run(kernel, edge), -1);
    set_sampler(kernel, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    assert_int_equal(run(kernel, inside), 5);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(kernel, outside), 0);
    assert_mentions(take_log(), "reads pixel (5,1,0) of 'image'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_outside_is_dropped),
        cmocka_unit_test(a_read_outside_gives_zero_but_takes_the_nearest_layer),
        cmocka_unit_test(a_sampler_says_what_lies_outside),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
