/* Accesses outside an image, where the spec leaves them undefined. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "device.h"

enum { SIDE = 4, ITEM_COUNT = 6 };

static int findings_file;
static size_t seen_bytes;

static int set_up(void **state)
{
    findings_file = memfd_create("findings", 0);
    char *path = text_format("/proc/self/fd/%d", findings_file);
    assert_int_equal(setenv("BELAY_JSON", path, 1), 0);
    assert_int_equal(setenv("BELAY_ON_FAULT", "continue", 1), 0);
    free(path);
    return opencl_set_up(state);
}

/* Each of six work-items runs `statement`, the last two with an x beyond the image. The images are
 * views of wider rows, so those accesses would land in memory that is there. */
static void expect_fault(const char *statement, const float *expected_reads)
{
    char *source = text_format(
        "kernel void test(read_only image2d_t in, write_only image2d_t out, global float *reads) "
        "{\n"
        "int x = get_global_id(0); const sampler_t linear = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;\n"
        "%s; }",
        statement);
    float rows[2][SIDE][2 * SIDE];
    float before[COUNT(rows)][SIDE][2 * SIDE];
    for (size_t i = 0; i < sizeof rows / sizeof(float); i++)
        ((float *)rows)[i] = ((float *)before)[i] = 7;
    cl_image_format format = {CL_R, CL_FLOAT};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE, .image_row_pitch = sizeof rows[0][0]};
    cl_mem in = clCreateImage(cl.context, CL_MEM_USE_HOST_PTR, &format, &shape, rows[0], NULL);
    cl_mem out = clCreateImage(cl.context, CL_MEM_USE_HOST_PTR, &format, &shape, rows[1], NULL);
    float reads[ITEM_COUNT] = {1, 1, 1, 1, 1, 1};
    DEVICE_RUN(source, ITEMS(ITEM_COUNT), {.handle = in}, {.handle = out}, WHOLE(reads));
    free(source);
    assert_cl(clReleaseMemObject(in));
    assert_cl(clReleaseMemObject(out));
    assert_memory_equal(reads, expected_reads, sizeof reads);
    assert_memory_equal(rows, before, sizeof rows);

    struct text findings = {0};
    assert_int_equal(lseek(findings_file, (off_t)seen_bytes, SEEK_SET), seen_bytes);
    assert_true(file_read_fd(findings_file, 1 << 20, &findings));
    assert_non_null(strstr(text_string(&findings), "\"out-of-bounds\""));
    seen_bytes += findings.length;
    text_free(&findings);
}

static void a_read_gives_zero(void **state)
{
    (void)state;
    expect_fault("float4 c = read_imagef(in, (int2)(x, 1)); reads[x] = c.x + c.w",
                 (float[]){8, 8, 8, 8, 0, 0});
}

static void a_filtered_read_gives_zero(void **state)
{
    (void)state;
    /* On a line of its own, so that it is no repeat of the fault before. */
    expect_fault("\nreads[x] = read_imagef(in, linear, (float2)(x + 0.75f, 1)).x",
                 (float[]){7, 7, 7, 7, 0, 0});
}

static void a_write_is_dropped(void **state)
{
    (void)state;
    expect_fault("write_imagef(out, (int2)(x, 1), x < 4 ? 7 : 9)", (float[]){1, 1, 1, 1, 1, 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_gives_zero),
        cmocka_unit_test(a_filtered_read_gives_zero),
        cmocka_unit_test(a_write_is_dropped),
    };
    return cmocka_run_group_tests(tests, set_up, opencl_tear_down);
}
