/* What a loader looks up in a layer. */
#ifndef BELAY_ENTRY_LAYER_H
#define BELAY_ENTRY_LAYER_H

#include <CL/cl_layer.h>

/* Newer loaders use these two, which that header does not have yet. */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);

#endif
