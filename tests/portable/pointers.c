/* Pointers that lie in memory, on a vendor's device. */
#include "portable/logged.h"

/* Runs a kernel whose first two arguments are a place for its result and an index. */
static cl_int run(cl_kernel kernel, cl_int index)
{
    cl_int result = -1;
    cl_mem out = opencl_buffer(NULL, sizeof result);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clSetKernelArg(kernel, 1, sizeof index, &index));
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(out, &result, sizeof result);
    return result;
}

static void a_constant_may_hold_addresses(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(
        "constant int odd[] = {1, 3, 5}, even[] = {2, 4};\n"
        "constant union { constant int *start; ulong bits; } rows[] = {{odd + 1}, {even}, {0}};\n"
        "kernel void look(global int *out, int index) {\n"
        "    int row = *out + index / 8;\n"
        "    *out = rows[row].bits ? rows[row].start[index % 8] : 9;\n"
        "}\n",
        NULL, "look");
    assert_int_equal(run(kernel, 1), 5);
    assert_int_equal(run(kernel, 8), 2);
    assert_int_equal(run(kernel, 16), 9);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(kernel, 10), 0);
    assert_mentions(take_log(), "at offset 8 of 'even', which holds 8 bytes");
}

static void *allocate_shared(const void *bytes, size_t size_bytes)
{
    void *block = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, size_bytes, 0);
    assert_non_null(block);
    assert_cl(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, block, bytes, size_bytes, 0, NULL, NULL));
    return block;
}

static void a_loaded_pointer_keeps_to_its_allocation(void **state)
{
    (void)state;
    cl_kernel kernel =
        opencl_kernel("typedef struct { global int *numbers; } node;\n"
                      "kernel void follow(global int *out, int index, global node *nodes)\n"
                      "{ *out = nodes[index / 8].numbers[index % 8 - 1]; }\n",
                      NULL, "follow");
    cl_int *rows[5];
    for (cl_int i = 0; i < (cl_int)COUNT(rows); i++)
        rows[i] = allocate_shared((cl_int[]){i + 10, i + 20, i + 30}, 3 * sizeof(cl_int));
    assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof rows, (void *)rows));
    cl_int *starts[] = {rows[0] + 1, rows[1] + 1, rows[2] + 1, rows[3] + 1, rows[4] + 3, NULL};
    assert_cl(clSetKernelArgSVMPointer(kernel, 2, allocate_shared((void *)starts, sizeof starts)));
    for (cl_int i = 0; i < 4; i++)
        assert_int_equal(run(kernel, 8 * i + 2), i + 30);
    assert_int_equal(run(kernel, 8 * 4), 34);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(kernel, 8 + 3), 0);
    assert_mentions(take_log(), "at offset 12 of an SVM allocation, which holds 12 bytes");
    assert_int_equal(run(kernel, 8 * 5 + 1), 0);
    assert_mentions(take_log(), "through a null pointer");
}

/* NVIDIA's driver holds the freed allocation against a kernel object that is used again. */
static void a_buffer_may_follow_freed_svm(void **state)
{
    (void)state;
    cl_program program =
        opencl_program("kernel void pick(global int *out, int index, global int *in)\n"
                       "{ *out = in[*out + index]; }\n",
                       NULL);
    cl_kernel kernel = opencl_kernel_of(program, "pick");
    void *block = allocate_shared((cl_int[]){1, 2}, 2 * sizeof(cl_int));
    assert_cl(clSetKernelArgSVMPointer(kernel, 2, block));
    assert_int_equal(run(kernel, 1), 2);
    clSVMFree(cl.context, block);
    kernel = opencl_kernel_of(program, "pick");
    opencl_set_mem(kernel, 2, opencl_buffer((cl_int[]){3, 4}, 2 * sizeof(cl_int)));
    assert_int_equal(run(kernel, 1), 4);
    assert_string_equal(take_log(), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_may_hold_addresses),
        cmocka_unit_test(a_loaded_pointer_keeps_to_its_allocation),
        cmocka_unit_test(a_buffer_may_follow_freed_svm),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
