#include "front/building.h"
#include "program/sources.h"

static void describes_arguments(void **state)
{
    (void)state;
    struct program *program =
        build("typedef float4 real4; typedef struct { char c; long2 v; } pair;\n"
              "void put(global int *p) { *p = 1; }\n"
              "kernel void k(global const real4 *restrict in, global int *out, constant int *c,\n"
              "  local volatile int *l, pair p, float3 v, char small, write_only image2d_t image,\n"
              "  sampler_t s, global int *both, global ulong *escapes)\n"
              "{ if (in->x) put(out); *l = *c; atomic_inc(both); *both = (ulong)escapes;\n"
              "  ++**(global int *global *)both; }",
              NULL);
    assert_true(program->has_arg_info);
    assert_int_equal(program->kernels->line, 3);
    assert_int_equal(program->kernels->arg_count, 11);
    const struct arg_info *args = program->kernels->args;
    static const struct {
        enum arg_class arg_class;
        uint64_t size_bytes;
        bool is_read, is_written;
    } expected[] = {{ARG_GLOBAL, 0, 1, 0}, {ARG_GLOBAL, 0, 0, 1}, {ARG_CONSTANT, 0, 1, 0},
                    {ARG_LOCAL, 0, 1, 1},  {ARG_VALUE, 32, 0, 0}, {ARG_VALUE, 16, 0, 0},
                    {ARG_VALUE, 1, 0, 0},  {ARG_IMAGE, 0, 0, 1},  {ARG_SAMPLER, 0, 0, 0},
                    {ARG_GLOBAL, 0, 1, 1}, {ARG_GLOBAL, 0, 1, 1}};
    for (size_t i = 0; i < COUNT(expected); i++) {
        assert_int_equal(args[i].arg_class, expected[i].arg_class);
        assert_int_equal(args[i].size_bytes, expected[i].size_bytes);
        assert_int_equal(args[i].may_be_read, expected[i].is_read);
        assert_int_equal(args[i].may_be_written, expected[i].is_written);
    }
    assert_string_equal(args[0].name, "in");
    assert_string_equal(args[0].type_name, "real4*");
    assert_string_equal(args[0].base_type_name, "float4*");
    assert_true(args[0].is_const && args[0].is_restrict && args[3].is_volatile);
    assert_int_equal(args[7].access, ARG_WRITE_ONLY);
    program_destroy(program);
}

static void follows_pointers_through_memory(void **state)
{
    (void)state;
    struct program *program =
        build("typedef struct { global int *data; int sizes[2]; } view;\n"
              "typedef struct { view from, to; } job;\n"
              "view view_of(global int *data) { return (view){data, {1, 2}}; }\n"
              "global int *at(view *v, int i) { return v->data + v->sizes[i]; }\n"
              "kernel void k(global int *in, global int *out, global int *unused,\n"
              "              global int *one, global int *other, int i) {\n"
              "    job job = {view_of(in), view_of(out)};\n"
              "    view idle = view_of(unused);\n"
              "    global int *either[] = {one, other};\n"
              "    *at(&job.to, i) = *either[i] = *at(&job.from, idle.sizes[i]);\n"
              "}",
              NULL);
    static const struct {
        bool is_read, is_written, is_sure;
    } expected[] = {{1, 0, 0}, {0, 1, 1}, {0, 0, 0}, {0, 1, 0}, {0, 1, 0}};
    for (size_t i = 0; i < COUNT(expected); i++) {
        const struct arg_info *arg = &program->kernels->args[i];
        assert_int_equal(arg->may_be_read, expected[i].is_read);
        assert_int_equal(arg->may_be_written, expected[i].is_written);
        assert_int_equal(arg->may_be_written && !arg->is_write_unsure, expected[i].is_sure);
    }
    program_destroy(program);
}

static void knows_whether_contraction_is_off(void **state)
{
    (void)state;
    static const char *const sources[] = {"#pragma OPENCL FP_CONTRACT ON\nkernel void k() {}",
                                          "#pragma OPENCL FP_CONTRACT OFF\nkernel void k() {}"};
    for (size_t i = 0; i < 2 * COUNT(sources); i++) { /* the second time from the cache */
        struct program *program = build(sources[i % 2], NULL);
        assert_int_equal(sources_forbid_contraction(program), i % 2);
        program_destroy(program);
    }
}

static void describes_sizes_and_attributes(void **state)
{
    (void)state;
    const char *source =
        "global long counters[5];\n"
        "int deep(int i) { int a[100]; a[i] = 1; return a[0]; }\n"
        "__attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(uint4)))\n"
        "kernel void first(global int *p) { local int a[10]; char b[7]; b[*p] = a[3] = deep(*p); "
        "}\n"
        "kernel void second(global int *p) { *p = counters[*p]; }";
    struct program *program = build(source, "-cl-std=CL3.0");
    const struct kernel_info *first = program->kernels;
    assert_int_equal(program->kernel_count, 2);
    assert_int_equal(program->global_variable_bytes, 40);
    assert_string_equal(first->attributes, "vec_type_hint(uint4) reqd_work_group_size(4,2,1)");
    assert_memory_equal(first->required_local_size, ((uint64_t[]){4, 2, 1}), 3 * sizeof(uint64_t));
    assert_int_equal(first->local_bytes, 40);
    assert_int_equal(first->private_bytes, 407);
    assert_int_equal(first[1].local_bytes + first[1].private_bytes, 0);
    assert_true(first->allows_non_uniform_groups);
    program_destroy(program);
    program = build(source, "-cl-std=CL3.0 -cl-uniform-work-group-size");
    assert_false(program->kernels->allows_non_uniform_groups);
    program_destroy(program);
}

static void knows_which_kernels_see_groups(void **state)
{
    (void)state;
    struct program *program =
        build("int id(int d) { return get_local_id(d); }\n"
              "kernel void no(global float *p) { p[get_global_id(*p)] = sin(*p) +\n"
              "  get_global_size(0) + get_global_offset(1) + get_global_linear_id(); }\n"
              "kernel void asks(global int *p) { *p = id(0); }\n"
              "kernel void waits(void) { barrier(CLK_GLOBAL_MEM_FENCE); }\n"
              "kernel void shares(local int *p) { *p = 1; }\n"
              "kernel void sums(global int *p) { *p = sub_group_reduce_add(*p); }",
              "-cl-std=CL3.0");
    assert_int_equal(program->kernel_count, 5);
    for (unsigned i = 0; i < program->kernel_count; i++) {
        assert_int_equal(program->kernels[i].sees_groups, i > 0);
        assert_int_equal(program->kernels[i].uses_sub_groups, i == 4);
    }
    program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(describes_arguments),
        SCRATCH_TEST(knows_whether_contraction_is_off),
        SCRATCH_TEST(follows_pointers_through_memory),
        SCRATCH_TEST(describes_sizes_and_attributes),
        SCRATCH_TEST(knows_which_kernels_see_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
