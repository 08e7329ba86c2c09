/* The calls of optional features and extensions that Belay does not offer. Loaders jump through a
 * slot without looking, so each has a function that gives the spec's error. */
#include "runtime/core/api.h"
#include "runtime/memory/mem.h"
#include "runtime/program/program_object.h"
#include "runtime/queue/queue.h"

/* Each call has its own parameters, and refusing it needs few of them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

/* Refuses with `code`, unless the handle is bad as well. */
static cl_int refuse_feature(const struct object_type *type, const void *handle, cl_int code,
                             const char *feature)
{
    SCOPED struct object *object = object_acquire(type, handle);
    return object ? refuse(code, "Belay does not offer %s", feature) : type->invalid;
}

cl_mem api_create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes,
                       cl_uint packet_count, const cl_pipe_properties *properties, cl_int *err_out)
{
    cl_int err = refuse_feature(&context_type, context, CL_INVALID_OPERATION, "pipes");
    return object_return(NULL, err, err_out);
}

cl_int api_get_pipe_info(cl_mem pipe, cl_pipe_info name, size_t capacity, void *out,
                         size_t *size_out)
{
    return refuse_feature(&mem_type, pipe, CL_INVALID_MEM_OBJECT, "pipes");
}

cl_int api_set_default_device_command_queue(cl_context context, cl_device_id device,
                                            cl_command_queue queue)
{
    return refuse_feature(&context_type, context, CL_INVALID_OPERATION, "device-side queues");
}

cl_int api_set_program_release_callback(cl_program program,
                                        void(CL_CALLBACK *callback)(cl_program, void *),
                                        void *user_data)
{
    return refuse_feature(&program_object_type, program, CL_INVALID_OPERATION,
                          "destructors of program-scope variables");
}

static cl_int create_sub_devices_ext(cl_device_id device,
                                     const cl_device_partition_property_ext *properties,
                                     cl_uint capacity, cl_device_id *out, cl_uint *count_out)
{
    return refuse_feature(&device_type, device, CL_INVALID_OPERATION,
                          "cl_ext_device_fission: use clCreateSubDevices");
}

/* ---- Sharing with graphics libraries ---- */

static const char sharing[] = "sharing with OpenGL, EGL or Direct3D";

static void *refuse_shared_object(cl_context context, cl_int *err_out)
{
    cl_int err = refuse_feature(&context_type, context, CL_INVALID_CONTEXT, sharing);
    return object_return(NULL, err, err_out);
}

static cl_mem from_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, int *err_out)
{
    return refuse_shared_object(context, err_out);
}

static cl_mem from_gl_texture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                              cl_GLint level, cl_GLuint name, cl_int *err_out)
{
    return refuse_shared_object(context, err_out);
}

static cl_event from_gl_sync(cl_context context, cl_GLsync sync, cl_int *err_out)
{
    return refuse_shared_object(context, err_out);
}

static cl_mem from_egl_image(cl_context context, CLeglDisplayKHR display, CLeglImageKHR image,
                             cl_mem_flags flags, const cl_egl_image_properties_khr *properties,
                             cl_int *err_out)
{
    return refuse_shared_object(context, err_out);
}

static cl_event from_egl_sync(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                              cl_int *err_out)
{
    return refuse_shared_object(context, err_out);
}

static cl_int get_gl_object_info(cl_mem mem, cl_gl_object_type *type_out, cl_GLuint *name_out)
{
    return refuse_feature(&mem_type, mem, CL_INVALID_GL_OBJECT, sharing);
}

static cl_int get_gl_texture_info(cl_mem mem, cl_gl_texture_info name, size_t capacity, void *out,
                                  size_t *size_out)
{
    return refuse_feature(&mem_type, mem, CL_INVALID_GL_OBJECT, sharing);
}

static cl_int get_gl_context_info(const cl_context_properties *properties, cl_gl_context_info name,
                                  size_t capacity, void *out, size_t *size_out)
{
    return refuse(CL_INVALID_OPERATION, "Belay does not offer %s", sharing);
}

static cl_int enqueue_shared_objects(cl_command_queue queue, cl_uint count, const cl_mem *mems,
                                     cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    return refuse_feature(&queue_type, queue, CL_INVALID_CONTEXT, sharing);
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

/* Outside Windows the Direct3D slots have no type, so these take no parameters. */
static cl_int refuse_direct3d(void)
{
    return refuse(CL_INVALID_OPERATION, "Belay does not offer %s", sharing);
}

static cl_mem from_direct3d(void)
{
    refuse_direct3d();
    return NULL;
}

void absent_fill_slots(cl_icd_dispatch *table)
{
    table->clCreateSubDevicesEXT = create_sub_devices_ext;
    table->clCreateFromGLBuffer = table->clCreateFromGLRenderbuffer = from_gl_buffer;
    table->clCreateFromGLTexture = from_gl_texture;
    table->clCreateFromGLTexture2D = table->clCreateFromGLTexture3D = from_gl_texture;
    table->clCreateEventFromGLsyncKHR = from_gl_sync;
    table->clCreateFromEGLImageKHR = from_egl_image;
    table->clCreateEventFromEGLSyncKHR = from_egl_sync;
    table->clGetGLObjectInfo = get_gl_object_info;
    table->clGetGLTextureInfo = get_gl_texture_info;
    table->clGetGLContextInfoKHR = get_gl_context_info;
    table->clEnqueueAcquireGLObjects = table->clEnqueueReleaseGLObjects = enqueue_shared_objects;
    table->clEnqueueAcquireEGLObjectsKHR = enqueue_shared_objects;
    table->clEnqueueReleaseEGLObjectsKHR = enqueue_shared_objects;

    void *refusing = (void *)refuse_direct3d, *creating = (void *)from_direct3d;
    table->clGetDeviceIDsFromD3D10KHR = table->clGetDeviceIDsFromD3D11KHR = refusing;
    table->clGetDeviceIDsFromDX9MediaAdapterKHR = refusing;
    table->clEnqueueAcquireD3D10ObjectsKHR = table->clEnqueueReleaseD3D10ObjectsKHR = refusing;
    table->clEnqueueAcquireD3D11ObjectsKHR = table->clEnqueueReleaseD3D11ObjectsKHR = refusing;
    table->clEnqueueAcquireDX9MediaSurfacesKHR = refusing;
    table->clEnqueueReleaseDX9MediaSurfacesKHR = refusing;
    table->clCreateFromD3D10BufferKHR = table->clCreateFromD3D11BufferKHR = creating;
    table->clCreateFromD3D10Texture2DKHR = table->clCreateFromD3D11Texture2DKHR = creating;
    table->clCreateFromD3D10Texture3DKHR = table->clCreateFromD3D11Texture3DKHR = creating;
    table->clCreateFromDX9MediaSurfaceKHR = creating;
}
