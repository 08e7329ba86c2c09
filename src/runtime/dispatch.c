#include "runtime/core/api.h"
#include "runtime/core/object.h"
#include "runtime/runtime.h"

/* Outside Windows the Direct3D slots have no type, so these take no parameters. */
static cl_int refuse_direct3d(void)
{
    return refuse_absent(CL_INVALID_OPERATION, "sharing with OpenGL, EGL or Direct3D");
}

static cl_mem from_direct3d(void)
{
    refuse_direct3d();
    return NULL;
}

/* Loaders jump through a slot without looking, so none is empty. */
static const cl_icd_dispatch table = {
    .clGetDeviceIDsFromD3D10KHR = (void *)refuse_direct3d,
    .clGetDeviceIDsFromD3D11KHR = (void *)refuse_direct3d,
    .clGetDeviceIDsFromDX9MediaAdapterKHR = (void *)refuse_direct3d,
    .clEnqueueAcquireD3D10ObjectsKHR = (void *)refuse_direct3d,
    .clEnqueueReleaseD3D10ObjectsKHR = (void *)refuse_direct3d,
    .clEnqueueAcquireD3D11ObjectsKHR = (void *)refuse_direct3d,
    .clEnqueueReleaseD3D11ObjectsKHR = (void *)refuse_direct3d,
    .clEnqueueAcquireDX9MediaSurfacesKHR = (void *)refuse_direct3d,
    .clEnqueueReleaseDX9MediaSurfacesKHR = (void *)refuse_direct3d,
    .clCreateFromD3D10BufferKHR = (void *)from_direct3d,
    .clCreateFromD3D11BufferKHR = (void *)from_direct3d,
    .clCreateFromD3D10Texture2DKHR = (void *)from_direct3d,
    .clCreateFromD3D11Texture2DKHR = (void *)from_direct3d,
    .clCreateFromD3D10Texture3DKHR = (void *)from_direct3d,
    .clCreateFromD3D11Texture3DKHR = (void *)from_direct3d,
    .clCreateFromDX9MediaSurfaceKHR = (void *)from_direct3d,
    RUNTIME_SLOTS};

const cl_icd_dispatch *runtime_dispatch(void)
{
    return &table;
}
