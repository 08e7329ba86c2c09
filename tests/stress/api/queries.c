/* Moves that ask: for any name near a call's own, with any amount of room. */
#include "api.h"

enum { ROOM_BYTES = 64 };

static cl_uint name_from(cl_uint first, size_t count)
{
    return (cl_uint)wild(first + below(count));
}

/* Zeroed, because CL_PROGRAM_BINARIES reads pointers from it. */
#define ANSWER                                                                                     \
    below(ROOM_BYTES), below(8) ? spoil((uint64_t[ROOM_BYTES / 8]){0}) : NULL, spoil(&(size_t){0})

static void query_kernel(void)
{
    cl_kernel kernel = pick(KERNELS);
    size_t input[3], choice = below(4);
    wild_triple(input, 1);
    if (choice == 0)
        api.clGetKernelInfo(kernel, name_from(CL_KERNEL_FUNCTION_NAME, 7), ANSWER);
    else if (choice == 1)
        api.clGetKernelArgInfo(kernel, (cl_uint)wild(below(3)),
                               name_from(CL_KERNEL_ARG_ADDRESS_QUALIFIER, 6), ANSWER);
    else if (choice == 2)
        api.clGetKernelWorkGroupInfo(kernel, pick(DEVICES), name_from(CL_KERNEL_WORK_GROUP_SIZE, 7),
                                     ANSWER);
    else
        (below(2) ? api.clGetKernelSubGroupInfo : api.clGetKernelSubGroupInfoKHR)(
            kernel, pick(DEVICES),
            below(2) ? name_from(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 2)
                     : name_from(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3),
            4 * below(7), below(8) ? spoil(input) : NULL, ANSWER);
}

void query_object(void)
{
    size_t choice = below(15);
    if (choice == 0)
        api.clGetPlatformInfo(pick_platform(), name_from(CL_PLATFORM_PROFILE, 9), ANSWER);
    else if (choice == 1)
        api.clGetDeviceInfo(pick(DEVICES), name_from(CL_DEVICE_TYPE, 0x74), ANSWER);
    else if (choice == 2)
        api.clGetContextInfo(pick(CONTEXTS), name_from(CL_CONTEXT_REFERENCE_COUNT, 5), ANSWER);
    else if (choice == 3)
        api.clGetCommandQueueInfo(pick(QUEUES), name_from(CL_QUEUE_CONTEXT, 9), ANSWER);
    else if (choice == 4)
        api.clGetMemObjectInfo(pick(below(2) ? BUFFERS : IMAGES), name_from(CL_MEM_TYPE, 12),
                               ANSWER);
    else if (choice == 5)
        api.clGetImageInfo(pick(IMAGES), name_from(CL_IMAGE_FORMAT, 12), ANSWER);
    else if (choice == 6)
        api.clGetSamplerInfo(pick(SAMPLERS), name_from(CL_SAMPLER_REFERENCE_COUNT, 9), ANSWER);
    else if (choice == 7)
        api.clGetEventInfo(pick(EVENTS), name_from(CL_EVENT_COMMAND_QUEUE, 6), ANSWER);
    else if (choice == 8)
        api.clGetEventProfilingInfo(pick(EVENTS), name_from(CL_PROFILING_COMMAND_QUEUED, 6),
                                    ANSWER);
    else if (choice == 9)
        api.clGetProgramInfo(pick(PROGRAMS), name_from(CL_PROGRAM_REFERENCE_COUNT, 13), ANSWER);
    else if (choice == 10)
        api.clGetProgramBuildInfo(pick(PROGRAMS), pick(DEVICES),
                                  name_from(CL_PROGRAM_BUILD_STATUS, 6), ANSWER);
    else
        query_kernel();
}

void query_other(void)
{
    const char *function = spoil(below(2) ? "clCreateProgramWithILKHR" : "clNoSuchCall");
    uint64_t room[4];
    cl_uint capacity = (cl_uint)below(COUNT(room)), *count = spoil(&(cl_uint){0});
    void *list = below(4) ? spoil(room) : NULL;
    size_t choice = below(9);
    if (choice == 0)
        api.clGetPlatformIDs(capacity, list, count);
    else if (choice == 1)
        api.clGetDeviceIDs(pick_platform(), wild(below(16)), capacity, list, count);
    else if (choice == 2)
        api.clGetSupportedImageFormats(pick(CONTEXTS), wild(below(5)),
                                       name_from(CL_MEM_OBJECT_BUFFER, 8), capacity, list, count);
    else if (choice == 3)
        api.clGetDeviceAndHostTimer(pick(DEVICES), list, spoil(&room[1]));
    else if (choice == 4)
        api.clGetHostTimer(pick(DEVICES), list);
    else if (choice == 5)
        api.clGetExtensionFunctionAddress(below(8) ? function : NULL);
    else if (choice == 6)
        api.clGetExtensionFunctionAddressForPlatform(pick_platform(), below(8) ? function : NULL);
    else if (choice == 7)
        api.clUnloadCompiler();
    else
        api.clUnloadPlatformCompiler(pick_platform());
}
