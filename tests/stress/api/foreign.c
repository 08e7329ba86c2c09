/* Moves that ask for features which the device lacks, or that hide a program's progress from the
 * guard. */
#include "api.h"

static void CL_CALLBACK ignore_program(cl_program program, void *unused)
{
    (void)program, (void)unused;
}

static void ask_for_graphics(cl_context context, cl_int *err)
{
    api.clCreateFromGLBuffer(context, wild(0), 1, err);
    api.clCreateFromGLRenderbuffer(context, wild(0), 1, err);
    api.clCreateFromGLTexture(context, wild(0), 0, 0, 1, err);
    api.clCreateFromGLTexture2D(context, wild(0), 0, 0, 1, err);
    api.clCreateFromGLTexture3D(context, wild(0), 0, 0, 1, err);
    api.clCreateFromEGLImageKHR(context, NULL, NULL, wild(0), spoil((intptr_t[]){0}), err);
    api.clCreateEventFromGLsyncKHR(context, NULL, err);
    api.clCreateEventFromEGLSyncKHR(context, NULL, NULL, err);
    api.clGetGLObjectInfo(pick(BUFFERS), spoil(&(cl_uint){0}), spoil(&(cl_uint){0}));
    api.clGetGLTextureInfo(pick(IMAGES), CL_GL_MIPMAP_LEVEL, 4, spoil(&(cl_uint){0}), NULL);
    api.clGetGLContextInfoKHR(spoil((intptr_t[]){0}), CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, NULL, NULL);
}

void ask_for_absent(void)
{
    cl_context context = pick(CONTEXTS);
    cl_int *err = spoil(&(cl_int){0});
    ask_for_graphics(context, err);
    api.clCreatePipe(context, wild(0), (cl_uint)wild(4), (cl_uint)wild(4), NULL, err);
    api.clGetPipeInfo(pick(BUFFERS), CL_PIPE_PACKET_SIZE, 4, spoil(&(cl_uint){0}), NULL);
    api.clCreateProgramWithBuiltInKernels(context, 1, spoil((void *)&device), spoil("k"), err);
    api.clCreateSubDevicesEXT(pick(DEVICES), spoil((cl_ulong[]){0}), 0, NULL, spoil(&(cl_uint){0}));
    api.clSetDefaultDeviceCommandQueue(context, pick(DEVICES), pick(QUEUES));
    api.clSetProgramReleaseCallback(pick(PROGRAMS), ignore_program, NULL);
}

static void CL_CALLBACK do_nothing(void *arguments)
{
    (void)arguments;
}

void escape_the_guard(void)
{
    cl_mem mems[] = {pick(BUFFERS), pick(BUFFERS)};
    const void *places[] = {(void *)&mems[0], below(8) ? (void *)&mems[1] : spoil(host)};
    cl_uint count = (cl_uint)below(3);
    __typeof__(api.clEnqueueAcquireGLObjects)
        const shares[] = {api.clEnqueueAcquireGLObjects, api.clEnqueueReleaseGLObjects,
                          api.clEnqueueAcquireEGLObjectsKHR, api.clEnqueueReleaseEGLObjectsKHR};
    if (below(2))
        shares[below(COUNT(shares))](pick(QUEUES), count, spoil((void *)mems), LINKS);
    else
        api.clEnqueueNativeKernel(pick(QUEUES), below(16) ? do_nothing : NULL, spoil((void *)mems),
                                  below(4) ? sizeof mems : below(sizeof mems), count,
                                  count ? spoil((void *)mems) : NULL,
                                  count ? spoil((void *)places) : NULL, LINKS);
}
