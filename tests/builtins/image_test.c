/* Image formats, samplers and image types, against the spec's formulas. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device.h"
#include "support/check.h"

enum { WIDTH = 5, HEIGHT = 4, DEPTH = 3, POINTS = 300 };

static cl_mem image_create(cl_image_format format, cl_mem_object_type type, void *pixels)
{
    cl_image_desc shape = {type, WIDTH, HEIGHT, DEPTH, .image_array_size = DEPTH};
    cl_mem image =
        clCreateImage(cl.context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, pixels, NULL);
    assert_non_null(image);
    return image;
}

/* What is stored when the colour is written, and what that reads back as. */
static const struct format_case {
    cl_image_format format;
    const char *type, *suffix, *colour;
    uint32_t stored[4];
    float read[4];
} format_cases[] = {
    {{CL_RGBA, CL_UNORM_INT8}, "float4", "f", "0.2f, 2, -1, NAN", {0x0000ff33}, {0.2F, 1, 0, 0}},
    {{CL_BGRA, CL_UNORM_INT8}, "float4", "f", "1, 0, 0.2f, 0.4f", {0x66ff0033}, {1, 0, 0.2F, 0.4F}},
    {{CL_RG, CL_SNORM_INT16}, "float4", "f", "-2, 1, 1, 0", {0x7fff8000}, {-1, 1, 0, 1}},
    {{CL_RGBA, CL_HALF_FLOAT}, "half4", "h", "1, -2, 0.5h, 0", {0xc0003c00, 0x3800}, {1, -2, 0.5F}},
    {{CL_ARGB, CL_UNORM_INT8}, "float4", "f", "1, 0, 0.2f, 0", {0x3300ff00}, {1, 0, 0.2F, 0}},
    {{CL_INTENSITY, CL_UNORM_INT16}, "float4", "f", "1, 0, 0, 0", {0xffff}, {1, 1, 1, 1}},
    {{CL_R, CL_FLOAT}, "float4", "f", "-2, 3, 4, 5", {0xc0000000}, {-2, 0, 0, 1}},
    {{CL_R, CL_SIGNED_INT8}, "int4", "i", "-200, 1, 1, 7", {0x80}, {-128, 0, 0, 1}},
    {{CL_RG, CL_UNSIGNED_INT16}, "uint4", "ui", "70000, 3, 1, 7", {0x0003ffff}, {65535, 3, 0, 1}},
    {{CL_RGBA, CL_SIGNED_INT32}, "int4", "i", "-1, 2, 3, 4", {UINT32_MAX, 2, 3, 4}, {-1, 2, 3, 4}},
};

static void formats_store_and_read_a_colour(void **state)
{
    (void)state;
    for (const struct format_case *c = format_cases; c < format_cases + COUNT(format_cases); c++) {
        char *source = text_format(
            "kernel void test(read_write image2d_t image, global float4 *out) {\n"
            "  int2 at = (int2)(get_global_id(0), 2); write_image%s(image, at, (%s)(%s));\n"
            "  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,\n"
            "                         memory_scope_work_item);\n"
            "  out[at.x] = convert_float4(read_image%s(image, at)); }",
            c->suffix, c->type, c->colour, c->suffix);
        cl_mem image = image_create(c->format, CL_MEM_OBJECT_IMAGE2D, NULL);
        float out[WIDTH][4] = {0};
        DEVICE_RUN(source, ITEMS(WIDTH), {.handle = image}, WHOLE(out));
        free(source);
        uint32_t stored[4] = {0};
        assert_int_equal(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[]){3, 2, 0},
                                            (size_t[]){1, 1, 1}, 0, 0, stored, 0, NULL, NULL),
                         CL_SUCCESS);
        assert_memory_equal(stored, c->stored, sizeof stored);
        assert_memory_equal(out[3], c->read, sizeof c->read);
        clReleaseMemObject(image);
    }
}

static float pixels[DEPTH][HEIGHT][WIDTH];
static const int extents[] = {WIDTH, HEIGHT, DEPTH};
static const cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                           CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};

/* Into the endless image that the mode makes of a finite one; -1 for the border. */
static int addressed(int index, int extent, cl_addressing_mode mode)
{
    int in_two = (index % (2 * extent) + 2 * extent) % (2 * extent);
    if (mode == CL_ADDRESS_REPEAT)
        return in_two % extent;
    if (mode == CL_ADDRESS_MIRRORED_REPEAT)
        return MIN(in_two, 2 * extent - 1 - in_two);
    int clamped = MIN(MAX(index, 0), extent - 1);
    return mode == CL_ADDRESS_CLAMP && clamped != index ? -1 : clamped;
}

static double sampled(const float *point, cl_addressing_mode mode, bool is_linear)
{
    double sum = 0;
    for (int corner = 0; corner < (is_linear ? 8 : 1); corner++) {
        int at[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            double position = (double)point[axis] * extents[axis] - (is_linear ? 0.5 : 0);
            int index = (int)floor(position) + (corner >> axis & 1);
            weight *= is_linear ? 1 - fabs(position - index) : 1;
            at[axis] = addressed(index, extents[axis], mode);
        }
        sum += (at[0] | at[1] | at[2]) < 0 ? 0 : weight * pixels[at[2]][at[1]][at[0]];
    }
    return sum;
}

static void fill_pixels(void)
{
    for (int i = 0; i < DEPTH * HEIGHT * WIDTH; i++)
        pixels[i / (HEIGHT * WIDTH)][i / WIDTH % HEIGHT][i % WIDTH] = (float)(i * i % 61 + 1);
}

static void samplers_address_and_filter(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(read_only image3d_t image, sampler_t sampler, global float4 *points,\n"
        "                 global float *out) { size_t i = get_global_id(0);\n"
        "  out[i] = read_imagef(image, sampler, points[i]).x; }";
    float points[POINTS][4] = {0};
    uint64_t seed = 6;
    for (size_t i = 0; i < POINTS; i++)
        for (size_t axis = 0; axis < 3; axis++) /* never on the edge of a pixel */
            points[i][axis] = (float)(next_random(&seed) % 768 * 2 + 1) / 512 - 1;
    fill_pixels();
    cl_mem image = image_create((cl_image_format){CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE3D, pixels);
    for (size_t k = 0; k < 2 * COUNT(modes); k++) {
        cl_sampler sampler = clCreateSampler(cl.context, CL_TRUE, modes[k / 2],
                                             k % 2 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, NULL);
        float out[POINTS] = {0};
        DEVICE_RUN(source, ITEMS(POINTS), {.handle = image}, {.handle = sampler}, WHOLE(points),
                   WHOLE(out));
        for (size_t i = 0; i < POINTS; i++)
            assert_true(fabs(out[i] - sampled(points[i], modes[k / 2], k % 2)) < 1e-4);
        clReleaseSampler(sampler);
    }
    clReleaseMemObject(image);
}

static void arrays_choose_the_nearest_layer(void **state)
{
    (void)state;
    static const char source[] =
        "constant sampler_t smooth = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;\n"
        "constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
        "kernel void test(read_only image1d_array_t rows, read_only image2d_array_t planes,\n"
        "                 global float8 *out) {\n"
        "  *out = (float8)(read_imagef(rows, smooth, (float2)(2, 1.4f)).x,\n"
        "    read_imagef(rows, smooth, (float2)(0.25f, -3)).x,\n"
        "    read_imagef(planes, bordered, (int4)(1, 2, 9, 0)).x,\n"
        "    read_imagef(planes, bordered, (float4)(-0.5f, 2, 1, 0)).xw,\n"
        "    get_image_array_size(rows), convert_float2(get_image_dim(planes))); }";
    fill_pixels();
    cl_image_format format = {CL_R, CL_FLOAT};
    cl_mem rows = image_create(format, CL_MEM_OBJECT_IMAGE1D_ARRAY, pixels);
    cl_mem planes = image_create(format, CL_MEM_OBJECT_IMAGE2D_ARRAY, pixels);
    float out[8] = {0};
    DEVICE_RUN(source, ITEMS(1), {.handle = rows}, {.handle = planes}, WHOLE(out));
    float between = (pixels[0][1][1] + pixels[0][1][2]) / 2;
    float expected[] = {between, pixels[0][0][0], pixels[2][2][1], 0, 1, DEPTH, WIDTH, HEIGHT};
    assert_memory_equal(out, expected, sizeof expected);
    clReleaseMemObject(rows);
    clReleaseMemObject(planes);
}

/* Multiplying by a rounded 1/255 would give another float for about half of them. */
static void normalised_bytes_read_as_exact_quotients(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void test(read_only image1d_t image, global float *out) {\n"
        "  int i = get_global_id(0); out[i] = read_imagef(image, i).x; }";
    cl_uchar bytes[256];
    float out[COUNT(bytes)] = {0}, expected[COUNT(bytes)];
    for (size_t i = 0; i < COUNT(bytes); i++) {
        bytes[i] = (cl_uchar)i;
        expected[i] = (float)i / 255;
    }
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D, .image_width = COUNT(bytes)};
    cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_UNORM_INT8}, &shape, bytes, NULL);
    assert_non_null(image);
    DEVICE_RUN(source, ITEMS(COUNT(bytes)), {.handle = image}, WHOLE(out));
    assert_memory_equal(out, expected, sizeof expected);
    clReleaseMemObject(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_store_and_read_a_colour),
        cmocka_unit_test(samplers_address_and_filter),
        cmocka_unit_test(arrays_choose_the_nearest_layer),
        cmocka_unit_test(normalised_bytes_read_as_exact_quotients),
    };
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
