/* Programs and kernels of the less usual kinds get their checks too. */
#include "portable/logged.h"

static const char header[] = "typedef struct { uchar3 colour; char name[3]; short2 at; } pixel;\n"
                             "int fetch(global const int *from, int index);\n";

static const char library[] = "#include \"shapes.h\"\n"
                              "int fetch(global const int *from, int index)\n"
                              "{\n"
                              "    return from[index];\n"
                              "}\n";

static const char user[] =
    "#include \"shapes.h\"\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
    "constant pixel palette[2] = {{(uchar3)(1, 2, 3), \"ab\", (short2)(4, 5)},\n"
    "                             {(uchar3)(6, 7, 8), \"cd\", (short2)(9, 10)}};\n"
    "constant sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST |\n"
    "                             CLK_NORMALIZED_COORDS_FALSE;\n"
    "kernel void odd(global int *out, global int *in, read_only image2d_t picture, pixel given,\n"
    "                int3 three, int index) {\n"
    "    local int staged[4];\n"
    "    event_t copied = async_work_group_copy(staged, in, 4, 0);\n"
    "    wait_group_events(1, &copied);\n"
    "    pixel chosen = in[0] & 1 ? given : palette[in[1] & 1];\n"
    "    out[0] = fetch(in, index) + staged[3];\n"
    "    out[1] = chosen.colour.z + chosen.name[1] + chosen.at.y + given.name[in[1] & 1];\n"
    "    out[2] = read_imagei(picture, clamped, (int2)(7, 0)).y + get_image_width(picture);\n"
    "    out[3] = atomic_cmpxchg(in + 2, 30, three.z) + in[2];\n"
    "    atom_add((global long *)(out + 4), (long)three.y << 32 | 5);\n"
    "    out[6] = shuffle(vload4(0, in), (uint2)(in[1], 3)).x + popcount(three.x);\n"
    "    out[7] = printf(\"%s %d %v2hlf\\n\", \"kinds\", in[0], (float2)(1, 2));\n"
    "}\n";

static cl_program compile(const char *source)
{
    cl_program included = opencl_source(header), program = opencl_source(source);
    assert_cl(clCompileProgram(program, 0, NULL, "", 1, &included, (const char *[]){"shapes.h"},
                               NULL, NULL));
    return program;
}

static cl_kernel link_kernel(void)
{
    cl_int err = CL_SUCCESS;
    cl_program parts[] = {compile(library), compile(user)};
    cl_program program = clLinkProgram(cl.context, 0, NULL, "", 2, parts, NULL, NULL, &err);
    assert_cl(err);
    assert_cl(clReleaseProgram(parts[0]));
    assert_cl(clReleaseProgram(parts[1]));
    return opencl_kernel_of(program, "odd");
}

static void set_constant_args(cl_kernel kernel)
{
    struct {
        cl_uchar3 colour;
        char name[3];
        cl_short2 at;
    } given = {{{11, 12, 13}}, "ef", {{14, 15}}};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    opencl_set_mem(kernel, 2,
                   clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_RGBA, CL_SIGNED_INT32}, &shape,
                                 (cl_int[]){1, 2, 3, 4, 5, 6, 7, 8}, NULL));
    assert_cl(clSetKernelArg(kernel, 3, sizeof given, &given));
    assert_cl(clSetKernelArg(kernel, 4, sizeof(cl_int3), &(cl_int3){{7, 8, 9}}));
}

static void run(cl_kernel kernel, cl_int index, cl_int fetched)
{
    cl_int results[8], expected[] = {fetched + 40, 8 + 'd' + 10 + 'f', 6 + 2, 30 + 9, 5, 8, 21 + 3};
    cl_mem out = opencl_buffer(NULL, sizeof results);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, opencl_buffer((cl_int[]){10, 21, 30, 40}, 4 * sizeof(cl_int)));
    assert_cl(clSetKernelArg(kernel, 5, sizeof index, &index));
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(out, results, sizeof results);
    assert_memory_equal(results, expected, sizeof expected);
    assert_true(results[7] >= 0);
}

static void a_linked_kernel_and_its_clone_are_checked(void **state)
{
    (void)state;
    cl_kernel kernel = link_kernel();
    set_constant_args(kernel);
    run(kernel, 1, 21);
    assert_string_equal(take_log(), "");
    run(clCloneKernel(kernel, NULL), 4, 0);
    const char *log = take_log();
    assert_mentions(log, "return from[index];");
    assert_mentions(log, "reads 4 bytes at offset 16 of 'in'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linked_kernel_and_its_clone_are_checked),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
