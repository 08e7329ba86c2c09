/* The guard as a loader's layer: OPENCL_LAYERS=libbelay.so. */

#include <CL/cl_layer.h>
#include <string.h>

#include "entry/route.h"

/* Newer loaders use these two, which cl_layer.h does not have yet. */
// NOLINTBEGIN(misc-use-internal-linkage): loaders find them by name
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
// NOLINTEND(misc-use-internal-linkage)

enum { SLOT_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "Belay " BELAY_VERSION;
    bool is_name = param_name == CL_LAYER_NAME;
    size_t size_bytes = is_name ? sizeof name : sizeof version;
    if ((!is_name && param_name != CL_LAYER_API_VERSION) ||
        (param_value && param_value_size < size_bytes))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, is_name ? (const void *)name : &version, size_bytes);
    if (param_value_size_ret)
        *param_value_size_ret = size_bytes;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch beneath;
    /* Listed twice, the layer would be asked to pass calls on to itself. */
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || route.driver)
        return CL_INVALID_VALUE;
    *num_entries_ret = MIN(num_entries, SLOT_COUNT);
    memcpy(&beneath, target_dispatch, *num_entries_ret * sizeof(void *));
    route = guard_make_route(&front, &beneath, true);
    *layer_dispatch_ret = &front;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayerWithProperties(cl_uint num_entries,
                                          const cl_icd_dispatch *target_dispatch,
                                          cl_uint *num_entries_ret,
                                          const cl_icd_dispatch **layer_dispatch_ret,
                                          const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* The library is never unloaded, and has nothing to give back. */
EXPORTED cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
