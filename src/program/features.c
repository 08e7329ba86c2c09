#include "program/features.h"

#include <unistd.h>

#include "base/macros.h"
#include "program/program.h"

#define VERSION(major, minor) CL_MAKE_VERSION(major, minor, 0)

static const cl_name_version language_versions[] = {
    {VERSION(1, 0), "OpenCL C"},
    {VERSION(1, 1), "OpenCL C"},
    {VERSION(1, 2), "OpenCL C"},
    {VERSION(3, 0), "OpenCL C"},
};

static const cl_name_version language[] = {
    {VERSION(3, 0), "__opencl_c_3d_image_writes"},
    {VERSION(3, 0), "__opencl_c_atomic_order_acq_rel"},
    {VERSION(3, 0), "__opencl_c_atomic_order_seq_cst"},
    {VERSION(3, 0), "__opencl_c_atomic_scope_device"},
    {VERSION(3, 0), "__opencl_c_fp64"},
    {VERSION(3, 0), "__opencl_c_generic_address_space"},
    {VERSION(3, 0), "__opencl_c_images"},
    {VERSION(3, 0), "__opencl_c_int64"},
    {VERSION(3, 0), "__opencl_c_program_scope_global_variables"},
    {VERSION(3, 0), "__opencl_c_read_write_images"},
    {VERSION(3, 0), "__opencl_c_subgroups"},
    {VERSION(3, 0), "__opencl_c_work_group_collective_functions"},
};

/* Those that need the SPIR-V translator come last. */
enum { SPIRV_EXTENSION_COUNT = 1 };
static const cl_name_version extensions[] = {
    {VERSION(1, 0), "cl_khr_3d_image_writes"},
    {VERSION(1, 0), "cl_khr_byte_addressable_store"},
    {VERSION(1, 0), "cl_khr_create_command_queue"},
    {VERSION(1, 0), "cl_khr_depth_images"},
    {VERSION(1, 0), "cl_khr_extended_versioning"},
    {VERSION(1, 0), "cl_khr_fp16"},
    {VERSION(1, 0), "cl_khr_fp64"},
    {VERSION(1, 0), "cl_khr_global_int32_base_atomics"},
    {VERSION(1, 0), "cl_khr_global_int32_extended_atomics"},
    {VERSION(1, 0), "cl_khr_icd"},
    {VERSION(1, 0), "cl_khr_image2d_from_buffer"},
    {VERSION(1, 0), "cl_khr_int64_base_atomics"},
    {VERSION(1, 0), "cl_khr_int64_extended_atomics"},
    {VERSION(1, 0), "cl_khr_local_int32_base_atomics"},
    {VERSION(1, 0), "cl_khr_local_int32_extended_atomics"},
    {VERSION(1, 0), "cl_khr_subgroup_ballot"},
    {VERSION(1, 0), "cl_khr_subgroup_clustered_reduce"},
    {VERSION(1, 0), "cl_khr_subgroup_extended_types"},
    {VERSION(1, 0), "cl_khr_subgroup_non_uniform_arithmetic"},
    {VERSION(1, 0), "cl_khr_subgroup_non_uniform_vote"},
    {VERSION(1, 0), "cl_khr_subgroup_shuffle"},
    {VERSION(1, 0), "cl_khr_subgroup_shuffle_relative"},
    {VERSION(1, 0), "cl_khr_il_program"},
};

static const cl_name_version ils[] = {
    {VERSION(1, 0), "SPIR-V"},
    {VERSION(1, 1), "SPIR-V"},
    {VERSION(1, 2), "SPIR-V"},
};

const char *features_spirv_translator(void)
{
    static const char path[] = "/usr/bin/llvm-spirv-15";
    return access(path, X_OK) == 0 ? path : NULL;
}

bool program_has_spirv(void)
{
    return features_spirv_translator() != NULL;
}

struct feature_list features_language_versions(void)
{
    return (struct feature_list){language_versions, COUNT(language_versions)};
}

struct feature_list features_language(void)
{
    return (struct feature_list){language, COUNT(language)};
}

struct feature_list features_extensions(void)
{
    size_t missing = program_has_spirv() ? 0 : SPIRV_EXTENSION_COUNT;
    return (struct feature_list){extensions, COUNT(extensions) - missing};
}

struct feature_list features_ils(void)
{
    return (struct feature_list){ils, program_has_spirv() ? COUNT(ils) : 0};
}
