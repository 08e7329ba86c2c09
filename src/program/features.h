/* The device's extensions, OpenCL C features and language versions. The runtime's queries and the
 * flags given to Clang both come from here, so the two cannot disagree. */
#ifndef BELAY_PROGRAM_FEATURES_H
#define BELAY_PROGRAM_FEATURES_H

#include <stddef.h>

#include <CL/cl.h>

/* What clGetDeviceInfo gives for a query of cl_name_version[]. */
struct feature_list {
    const cl_name_version *items;
    size_t count;
};

/* The last two are shorter when the SPIR-V translator is not installed. */
struct feature_list features_language_versions(void); /* CL_DEVICE_OPENCL_C_ALL_VERSIONS */
struct feature_list features_language(void);          /* CL_DEVICE_OPENCL_C_FEATURES */
struct feature_list features_extensions(void);        /* CL_DEVICE_EXTENSIONS_WITH_VERSION */
struct feature_list features_ils(void);               /* CL_DEVICE_ILS_WITH_VERSION */

/* The path of the SPIR-V translator, or NULL if it is not installed. */
const char *features_spirv_translator(void);

#endif
