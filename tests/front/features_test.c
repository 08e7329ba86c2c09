/* In every language, a macro that the compiler defines is a promise: the device lists it, a program
 * may enable it without a warning, and what it stands for builds. */
#include "front/building.h"
#include "program/features.h"
#include "program/native.h"

static const struct {
    const char *macro, *use;
} uses[] = {
    {"cl_khr_3d_image_writes", "write_imagef(volume, (int4)0, (float4)1)"},
    {"cl_khr_depth_images", "*a = read_imagef(depth, sampler, (int2)0)"},
    {"cl_khr_fp16", "*a = sin((half)*a)"},
    {"cl_khr_fp64", "*a = sin((double)*a)"},
    {"cl_khr_global_int32_base_atomics", "atom_add(a, 1)"},
    {"cl_khr_global_int32_extended_atomics", "atom_min(a, 1)"},
    {"cl_khr_local_int32_base_atomics", "atom_add(near, 1)"},
    {"cl_khr_local_int32_extended_atomics", "atom_min(near, 1)"},
    {"cl_khr_int64_base_atomics", "atom_add((global long *)a, 1)"},
    {"cl_khr_int64_extended_atomics", "atom_min((global long *)a, 1)"},
    {"cl_khr_subgroup_ballot", "*a = sub_group_ballot(*a).x + get_sub_group_eq_mask().x"},
    {"cl_khr_subgroup_clustered_reduce", "*a = sub_group_clustered_reduce_add(*a, 1)"},
    {"cl_khr_subgroup_extended_types", "*a = sub_group_broadcast((char2)*a, 0).x"},
    {"cl_khr_subgroup_non_uniform_arithmetic", "*a = sub_group_non_uniform_reduce_mul(*a)"},
    {"cl_khr_subgroup_non_uniform_vote", "*a = sub_group_elect() + sub_group_any(*a)"},
    {"cl_khr_subgroup_shuffle", "*a = sub_group_shuffle(*a, get_sub_group_local_id())"},
    {"cl_khr_subgroup_shuffle", "*a = sub_group_reduce_add(*a) + get_max_sub_group_size()"},
    {"cl_khr_subgroup_shuffle", "sub_group_barrier(CLK_LOCAL_MEM_FENCE)"},
    {"cl_khr_subgroup_shuffle_relative", "*a = sub_group_shuffle_up(*a, get_num_sub_groups())"},
    {"__opencl_c_subgroups", "sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group)"},
    {"__opencl_c_atomic_order_seq_cst", "atomic_fetch_add((global atomic_int *)a, 1)"},
    {"__opencl_c_generic_address_space", "*a = !to_local((int *)near)"},
    {"__opencl_c_work_group_collective_functions", "*a = work_group_scan_inclusive_add(*a)"},
};

/* Some that Clang knows and the device lacks. */
static const char *const absent[] = {
    "__opencl_c_pipes",     "__opencl_c_device_enqueue", "__opencl_c_atomic_scope_all_devices",
    "cl_khr_subgroups",     "cl_khr_mipmap_image",       "cl_khr_gl_msaa_sharing",
    "cl_ext_float_atomics", "cl_intel_subgroups"};

static void write_source(struct text *source)
{
    struct feature_list extensions = features_extensions(), features = features_language();
    for (size_t i = 0; i < extensions.count; i++)
        text_printf(source, "#pragma OPENCL EXTENSION %s : enable\n#ifndef %s\n#error\n#endif\n",
                    extensions.items[i].name, extensions.items[i].name);
    for (size_t i = 0; i < features.count; i++)
        text_printf(source, "#if __OPENCL_C_VERSION__ >= 300 && !defined %s\n#error\n#endif\n",
                    features.items[i].name);
    for (size_t i = 0; i < COUNT(absent); i++)
        text_printf(source, "#ifdef %s\n#error\n#endif\n", absent[i]);
    text_puts(source, "kernel void k(global int *a, local int *near, write_only image3d_t volume,\n"
                      "              image2d_depth_t depth, sampler_t sampler) {\n");
    for (size_t i = 0; i < COUNT(uses); i++)
        text_printf(source, "#ifdef %s\n%s;\n#endif\n", uses[i].macro, uses[i].use);
    text_puts(source, "#if __OPENCL_C_VERSION__ == 200\n"
                      "sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group);\n"
                      "work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_all_svm_devices);\n"
                      "#endif\n}");
}

static void what_a_macro_promises_builds(void **state)
{
    (void)state;
    static const char *const languages[] = {"", "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL2.0",
                                            "-cl-std=CL3.0"};
    struct text source = {0}, log = {0};
    write_source(&source);
    for (size_t i = 0; i < COUNT(languages); i++) {
        struct program *program = build(source.bytes, languages[i]);
        struct text remarks = {0};
        bool is_linked = native_explain(program, program->kernels,
                                        &(struct variant){.simd = SIMD_SSE}, &remarks, &log);
        expect_log(&log, NULL);
        assert_true(is_linked);
        text_free(&remarks);
        program_destroy(program);
    }
    text_free(&source);
}

/* Programs for OpenCL C 1.2 stand in for sub-groups where they find no macro for them. */
static void a_program_may_define_its_own_sub_group_functions(void **state)
{
    (void)state;
    static const char *const types[] = {"uint", "int", "static inline uint"};
    for (size_t i = 0; i < COUNT(types); i++) {
        char *source = text_format(
            "%s get_sub_group_id(void) { return 0; }\n"
            "float sub_group_reduce_add(float x) { return x; }\n"
            "kernel void k(global int *a) { *a = sub_group_reduce_add(get_sub_group_id()); }",
            types[i]);
        struct program *program = build(source, NULL);
        assert_false(program->kernels->uses_sub_groups);
        program_destroy(program);
        free(source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(what_a_macro_promises_builds),
        SCRATCH_TEST(a_program_may_define_its_own_sub_group_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
