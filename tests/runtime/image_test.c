/* Images as the host sees them. */
#include <math.h>

#include "support/opencl.h"

static const cl_image_format bytes_format = {CL_R, CL_UNSIGNED_INT8};
static const size_t zero[] = {0, 0, 0};

static cl_mem create(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, void *host,
                     cl_int wanted)
{
    cl_int err = CL_SUCCESS;
    cl_mem image = clCreateImage(cl.context, flags, &format, &desc, host, &err);
    assert_int_equal(err, wanted);
    return image;
}

static cl_image_desc flat(size_t width, size_t height)
{
    return (cl_image_desc){
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

static void a_fill_converts_its_colour(void **state)
{
    (void)state;
    static const struct {
        cl_image_format format;
        union {
            float real[4];
            int whole[4];
        } colour;
        size_t size;
        const char *pixel;
    } cases[] = {
        {{CL_BGRA, CL_UNORM_INT8}, {.real = {1, 0.5F, -3, NAN}}, 4, "\x00\x80\xFF\x00"},
        {{CL_RG, CL_SNORM_INT16}, {.real = {-2, 1}}, 4, "\x01\x80\xFF\x7F"},
        {{CL_RG, CL_SIGNED_INT8}, {.whole = {-300, 300}}, 2, "\x80\x7F"},
        {{CL_A, CL_UNSIGNED_INT16}, {.whole = {0, 0, 0, 70000}}, 2, "\xFF\xFF"},
        {{CL_R, CL_HALF_FLOAT}, {.real = {1.5F}}, 2, "\x00\x3E"},
        {{CL_sRGBA, CL_UNORM_INT8}, {.real = {0.5F, 0, 1, 0.25F}}, 4, "\xBC\x00\xFF\x40"},
    };
    const size_t one[] = {1, 1, 1}, corner[] = {2, 1, 0}, all[] = {3, 2, 1};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char pixel[4] = {0};
        cl_mem image = create(CL_MEM_READ_ONLY, cases[i].format, flat(3, 2), NULL, CL_SUCCESS);
        assert_cl(clEnqueueFillImage(cl.queue, image, &cases[i].colour, zero, all, 0, NULL, NULL));
        assert_cl(
            clEnqueueReadImage(cl.queue, image, CL_TRUE, corner, one, 0, 0, pixel, 0, NULL, NULL));
        assert_memory_equal(pixel, cases[i].pixel, cases[i].size);
        assert_cl(clReleaseMemObject(image));
    }
}

static void the_layers_of_a_1d_array_copy_to_rows(void **state)
{
    (void)state;
    char layers[] = "abc.....def.....ghi.....", got[5] = {0};
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                          .image_width = 3,
                          .image_array_size = 3,
                          .image_row_pitch = 4,
                          .image_slice_pitch = 8};
    const size_t origin[] = {1, 1, 0}, region[] = {2, 2, 1};
    cl_mem array = create(CL_MEM_USE_HOST_PTR, bytes_format, desc, layers, CL_SUCCESS);
    cl_mem plane = create(0, bytes_format, flat(2, 2), NULL, CL_SUCCESS);
    assert_cl(clEnqueueCopyImage(cl.queue, array, plane, origin, zero, region, 0, NULL, NULL));
    assert_cl(clEnqueueReadImage(cl.queue, plane, CL_TRUE, zero, region, 0, 0, got, 0, NULL, NULL));
    assert_string_equal(got, "efhi");
    size_t row_pitch = 0, slice_pitch = 0;
    char *view = clEnqueueMapImage(cl.queue, array, CL_TRUE, CL_MAP_READ, origin, region,
                                   &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
    assert_ptr_equal(view, layers + 9);
    assert_int_equal(slice_pitch, 8);
    assert_cl(clEnqueueUnmapMemObject(cl.queue, array, view, 0, NULL, NULL));
    assert_cl(clFinish(cl.queue));
    assert_cl(clReleaseMemObject(array));
    assert_cl(clReleaseMemObject(plane));
}

static void an_image_made_from_a_buffer_shares_its_memory(void **state)
{
    (void)state;
    char got[9] = {0};
    const size_t region[] = {3, 2, 1};
    cl_image_desc desc = flat(3, 3);
    desc.image_row_pitch = 4;
    desc.buffer = opencl_buffer("........", 8);
    create(0, bytes_format, desc, NULL, CL_INVALID_IMAGE_SIZE);
    desc.image_height = 2;
    cl_mem image = create(0, bytes_format, desc, NULL, CL_SUCCESS);
    assert_cl(
        clEnqueueWriteImage(cl.queue, image, CL_TRUE, zero, region, 0, 0, "abcdef", 0, NULL, NULL));
    opencl_read(desc.buffer, got, 8);
    assert_string_equal(got, "abc.def.");
    assert_cl(clReleaseMemObject(desc.buffer));
    assert_cl(clReleaseMemObject(image));
}

static void bad_images_and_regions_are_refused(void **state)
{
    (void)state;
    char host[16];
    create(0, (cl_image_format){CL_BGRA, CL_FLOAT}, flat(1, 1), NULL,
           CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    create(0, (cl_image_format){CL_RGBx, CL_UNORM_SHORT_565}, flat(1, 1), NULL,
           CL_IMAGE_FORMAT_NOT_SUPPORTED);
    create(0, bytes_format, flat(1, 0), NULL, CL_INVALID_IMAGE_SIZE);
    create(0, bytes_format, flat(SIZE_MAX, 2), NULL, CL_INVALID_IMAGE_SIZE);
    cl_mem image = create(0, bytes_format, flat(4, 4), NULL, CL_SUCCESS);
    const size_t regions[][3] = {{5, 1, 1}, {1, 1, 2}, {0, 1, 1}, {1, SIZE_MAX, 1}};
    for (size_t i = 0; i < COUNT(regions); i++)
        assert_int_equal(clEnqueueReadImage(cl.queue, image, CL_TRUE, zero, regions[i], 0, 0, host,
                                            0, NULL, NULL),
                         CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBuffer(cl.queue, image, CL_TRUE, 0, 1, host, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    assert_cl(clReleaseMemObject(image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fill_converts_its_colour),
        cmocka_unit_test(the_layers_of_a_1d_array_copy_to_rows),
        cmocka_unit_test(an_image_made_from_a_buffer_shares_its_memory),
        cmocka_unit_test(bad_images_and_regions_are_refused),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
