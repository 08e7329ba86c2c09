/* Buffers, their transfers and mappings, and SVM. */
#include "support/opencl.h"

static void fill_randomly(unsigned char *bytes, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)next_random(&seed);
}

/* Sizes on both sides of the limits for running inline, on several threads and on huge pages. */
static void transfers_of_every_size_move_just_their_bytes(void **state)
{
    (void)state;
    static const size_t sizes[] = {16, 4112, (128 << 10) + 16, (5 << 20) + 48};
    const unsigned char pattern[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t size = sizes[i], total = 3 * size + 32;
        unsigned char *model = calloc(1, total), *got = malloc(total);
        cl_mem buffer = clCreateBuffer(cl.context, 0, total, NULL, NULL);
        fill_randomly(model + 3, size, i);
        assert_cl(
            clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 3, size, model + 3, 0, NULL, NULL));
        assert_cl(clEnqueueCopyBuffer(cl.queue, buffer, buffer, 3, size + 7, size, 0, NULL, NULL));
        assert_cl(clEnqueueFillBuffer(cl.queue, buffer, pattern, sizeof pattern, 2 * size + 16,
                                      size, 0, NULL, NULL));
        opencl_read(buffer, got, total);
        memcpy(model + size + 7, model + 3, size);
        for (size_t j = 0; j < size; j++)
            model[2 * size + 16 + j] = pattern[j % sizeof pattern];
        assert_int_equal(memcmp(got, model, total), 0);
        assert_cl(clReleaseMemObject(buffer));
        free(model);
        free(got);
    }
}

enum { SIDE = 8, CUBE = SIDE * SIDE * SIDE };

static size_t cell(const size_t origin[3], const size_t region[3], size_t index)
{
    return origin[0] + index % region[0] + (origin[1] + index / region[0] % region[1]) * SIDE +
           (origin[2] + index / region[0] / region[1]) * SIDE * SIDE;
}

static void rectangles_in_one_buffer_are_copied_unless_they_overlap(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned char model[CUBE], got[CUBE];
    fill_randomly(model, CUBE, 2);
    cl_mem buffer = opencl_buffer(model, CUBE);
    unsigned overlaps = 0;
    for (int round = 0; round < 500; round++) {
        size_t region[3], from[3], to[3];
        bool overlap = true;
        for (int i = 0; i < 3; i++) {
            region[i] = 1 + next_random(&seed) % 5;
            from[i] = next_random(&seed) % (SIDE - region[i] + 1);
            to[i] = next_random(&seed) % (SIDE - region[i] + 1);
            overlap &= from[i] < to[i] + region[i] && to[i] < from[i] + region[i];
        }
        assert_int_equal(clEnqueueCopyBufferRect(cl.queue, buffer, buffer, from, to, region, SIDE,
                                                 CUBE / SIDE, SIDE, CUBE / SIDE, 0, NULL, NULL),
                         overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        overlaps += overlap;
        for (size_t i = 0; !overlap && i < region[0] * region[1] * region[2]; i++)
            model[cell(to, region, i)] = model[cell(from, region, i)];
        opencl_read(buffer, got, CUBE);
        assert_memory_equal(got, model, CUBE);
    }
    assert_in_range(overlaps, 50, 450);
    assert_cl(clReleaseMemObject(buffer));
}

static void a_large_rectangle_is_split_inside_its_rows(void **state)
{
    (void)state;
    const size_t region[] = {1001, 700, 3}, origin[] = {5, 1, 0}, zero[] = {0, 0, 0};
    const size_t pitch = 1024, slice = pitch * 701, packed = region[0] * region[1] * region[2];
    unsigned char *data = malloc(3 * slice), *got = malloc(packed);
    fill_randomly(data, 3 * slice, 3);
    cl_mem buffer = opencl_buffer(data, 3 * slice);
    assert_cl(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, origin, zero, region, pitch, slice,
                                      0, 0, got, 0, NULL, NULL));
    for (size_t row = 0; row < region[1] * region[2]; row++)
        assert_memory_equal(got + row * region[0],
                            data + row / 700 * slice + (row % 700 + 1) * pitch + 5, region[0]);
    assert_cl(clReleaseMemObject(buffer));
    free(data);
    free(got);
}

static void ranges_that_wrap_are_refused(void **state)
{
    (void)state;
    char host[64] = {0};
    const size_t zero[] = {0, 0, 0}, far[] = {0, SIZE_MAX / 8 + 1, 0}, row[] = {8, 1, 1};
    const size_t vast[] = {8, SIZE_MAX / 8 + 2, 1};
    cl_mem buffer = opencl_buffer(host, sizeof host);
    assert_int_equal(
        clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, SIZE_MAX, 2, host, 0, NULL, NULL),
        CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, far, zero, row, 0, 0, 0, 0,
                                             host, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueWriteBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, vast, 0, 0, 0,
                                              0, host, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_cl(clReleaseMemObject(buffer));
}

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_region region, cl_int wanted)
{
    cl_int err = CL_SUCCESS;
    cl_mem part = clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
    assert_int_equal(err, wanted);
    return part;
}

static void CL_CALLBACK note_end(cl_mem mem, void *has_ended)
{
    (void)mem;
    *(bool *)has_ended = true;
}

static void a_sub_buffer_is_a_view_that_keeps_its_parent(void **state)
{
    (void)state;
    static char host[513];
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
    bool has_ended = false;
    cl_mem parent = clCreateBuffer(cl.context, flags, 512, host + 1, NULL);
    assert_cl(clSetMemObjectDestructorCallback(parent, note_end, &has_ended));
    sub_buffer(parent, 0, (cl_buffer_region){4, 4}, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    sub_buffer(parent, 0, (cl_buffer_region){384, 129}, CL_INVALID_VALUE);
    sub_buffer(parent, CL_MEM_READ_WRITE, (cl_buffer_region){0, 4}, CL_INVALID_VALUE);
    cl_mem part = sub_buffer(parent, 0, (cl_buffer_region){128, 64}, CL_SUCCESS);
    assert_cl(clReleaseMemObject(parent));
    cl_mem_flags inherited = 0;
    assert_cl(clGetMemObjectInfo(part, CL_MEM_FLAGS, sizeof inherited, &inherited, NULL));
    assert_int_equal(inherited, flags);
    assert_int_equal(clEnqueueWriteBuffer(cl.queue, part, CL_TRUE, 0, 1, "", 0, NULL, NULL),
                     CL_INVALID_OPERATION);
    void *view =
        clEnqueueMapBuffer(cl.queue, part, CL_TRUE, CL_MAP_READ, 8, 8, 0, NULL, NULL, NULL);
    assert_ptr_equal(view, host + 1 + 128 + 8);
    assert_cl(clEnqueueUnmapMemObject(cl.queue, part, view, 0, NULL, NULL));
    assert_int_equal(clEnqueueUnmapMemObject(cl.queue, part, view, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_cl(clFinish(cl.queue));
    assert_false(has_ended);
    assert_cl(clReleaseMemObject(part));
    assert_true(has_ended);
}

static void a_released_handle_stays_dead_while_others_are_made(void **state)
{
    (void)state;
    cl_mem stale = opencl_buffer(NULL, 4);
    assert_cl(clReleaseMemObject(stale));
    for (int i = 0; i < 5000; i++) {
        cl_mem fresh = opencl_buffer(NULL, 4);
        assert_ptr_not_equal(fresh, stale);
        assert_cl(clReleaseMemObject(fresh));
    }
    assert_int_equal(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clRetainMemObject((cl_mem)cl.queue), CL_INVALID_MEM_OBJECT);
}

static void svm_transfers_stay_inside_their_allocations(void **state)
{
    (void)state;
    const int seven = 7;
    int host[4] = {0};
    int *shared = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof host, 1024);
    assert_int_equal((uintptr_t)shared % 1024, 0);
    assert_null(clSVMAlloc(cl.context, 0, 16, 3));
    cl_int err = CL_SUCCESS;
    assert_null(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 2 * sizeof host, shared, &err));
    assert_int_equal(err, CL_INVALID_BUFFER_SIZE);
    assert_int_equal(clEnqueueSVMMemFill(cl.queue, shared + 1, &seven, 4, 16, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared, shared + 1, 8, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_cl(clEnqueueSVMMemFill(cl.queue, shared + 1, &seven, 4, 12, 0, NULL, NULL));
    assert_cl(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, host, shared, sizeof host, 0, NULL, NULL));
    assert_cl(clEnqueueSVMFree(cl.queue, 1, (void *[]){shared}, NULL, NULL, 0, NULL, NULL));
    assert_cl(clFinish(cl.queue));
    assert_memory_equal(host, ((int[]){0, 7, 7, 7}), sizeof host);
    assert_int_equal(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, shared, 4, 0, NULL, NULL),
                     CL_INVALID_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfers_of_every_size_move_just_their_bytes),
        cmocka_unit_test(rectangles_in_one_buffer_are_copied_unless_they_overlap),
        cmocka_unit_test(a_large_rectangle_is_split_inside_its_rows),
        cmocka_unit_test(ranges_that_wrap_are_refused),
        cmocka_unit_test(a_sub_buffer_is_a_view_that_keeps_its_parent),
        cmocka_unit_test(a_released_handle_stays_dead_while_others_are_made),
        cmocka_unit_test(svm_transfers_stay_inside_their_allocations),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
