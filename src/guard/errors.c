#include "guard/errors.h"

#include <CL/cl_ext.h>

#include "base/macros.h"

#define ERROR(code, meaning) {code, #code, meaning}

static const struct error_code codes[] = {
    ERROR(CL_PLATFORM_NOT_FOUND_KHR, "no driver could be loaded; 'belay doctor' says why"),
    ERROR(CL_DEVICE_NOT_FOUND, "no device is of the type asked for"),
    ERROR(CL_DEVICE_NOT_AVAILABLE, "the device is busy or switched off"),
    ERROR(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device has no room for a memory object"),
    ERROR(CL_OUT_OF_RESOURCES, "the device ran out of resources, or an earlier kernel faulted"),
    ERROR(CL_OUT_OF_HOST_MEMORY, "the driver ran out of host memory"),
    ERROR(CL_PROFILING_INFO_NOT_AVAILABLE,
          "the queue was created without CL_QUEUE_PROFILING_ENABLE"),
    ERROR(CL_MEM_COPY_OVERLAP, "the source and the destination overlap"),
    ERROR(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats"),
    ERROR(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device does not support this image format"),
    ERROR(CL_BUILD_PROGRAM_FAILURE, "the program does not build"),
    ERROR(CL_MAP_FAILURE, "the region could not be mapped"),
    ERROR(CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "a sub-buffer's origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"),
    ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "a command or user event that it waits for has failed"),
    ERROR(CL_COMPILE_PROGRAM_FAILURE, "the program does not compile"),
    ERROR(CL_LINKER_NOT_AVAILABLE, "the driver has no linker"),
    ERROR(CL_LINK_PROGRAM_FAILURE, "the programs do not link"),
    ERROR(CL_DEVICE_PARTITION_FAILED, "the device cannot be divided that way"),
    ERROR(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info"),
    ERROR(CL_INVALID_VALUE, "an argument is NULL, zero or out of range"),
    ERROR(CL_INVALID_DEVICE_TYPE, "the device type is not one that OpenCL defines"),
    ERROR(CL_INVALID_PLATFORM, "the platform is not valid"),
    ERROR(CL_INVALID_DEVICE, "the device is not one of the context's or the program's"),
    ERROR(CL_INVALID_CONTEXT, "the objects do not all belong to one context"),
    ERROR(CL_INVALID_QUEUE_PROPERTIES, "the device does not support these queue properties"),
    ERROR(CL_INVALID_COMMAND_QUEUE,
          "the queue is no longer usable, as happens after a kernel faults"),
    ERROR(CL_INVALID_HOST_PTR,
          "host_ptr must be given with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then"),
    ERROR(CL_INVALID_MEM_OBJECT, "a memory object is of the wrong sort for this use"),
    ERROR(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the channel order and the channel type do not go together"),
    ERROR(CL_INVALID_IMAGE_SIZE, "the image is larger than the device allows"),
    ERROR(CL_INVALID_SAMPLER, "the value is not a sampler"),
    ERROR(CL_INVALID_BINARY, "the binary is damaged, or was made for another device or driver"),
    ERROR(CL_INVALID_BUILD_OPTIONS, "the compiler does not accept the options"),
    ERROR(CL_INVALID_PROGRAM, "the program is not valid"),
    ERROR(CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built successfully for this device"),
    ERROR(CL_INVALID_KERNEL_NAME, "the program has no kernel of that name"),
    ERROR(CL_INVALID_KERNEL_DEFINITION, "the kernel differs from one device to another"),
    ERROR(CL_INVALID_KERNEL, "the kernel is not valid"),
    ERROR(CL_INVALID_ARG_INDEX, "the kernel has no argument of that number"),
    ERROR(CL_INVALID_ARG_VALUE, "a local argument takes NULL, and a value takes its address"),
    ERROR(CL_INVALID_ARG_SIZE, "the size is not that of the argument's type"),
    ERROR(CL_INVALID_KERNEL_ARGS, "an argument of the kernel was never set"),
    ERROR(CL_INVALID_WORK_DIMENSION, "work_dim must be 1, 2 or 3"),
    ERROR(CL_INVALID_WORK_GROUP_SIZE, "the kernel cannot run with that local size"),
    ERROR(CL_INVALID_WORK_ITEM_SIZE, "the local size exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES"),
    ERROR(CL_INVALID_GLOBAL_OFFSET, "the global offset is too large"),
    ERROR(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length must be given together"),
    ERROR(CL_INVALID_EVENT, "the event is not of the sort that this call needs"),
    ERROR(CL_INVALID_OPERATION, "the device, or the object's flags or state, do not allow this"),
    ERROR(CL_INVALID_GL_OBJECT, "the OpenGL object cannot be shared"),
    ERROR(CL_INVALID_BUFFER_SIZE, "the size is 0, or more than CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    ERROR(CL_INVALID_MIP_LEVEL, "the texture has no such level"),
    ERROR(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is missing, 0 or too large"),
    ERROR(CL_INVALID_PROPERTY, "a property is unknown, repeated or has a bad value"),
    ERROR(CL_INVALID_IMAGE_DESCRIPTOR, "the image's type, sizes and pitches do not go together"),
    ERROR(CL_INVALID_COMPILER_OPTIONS, "the compiler does not accept the options"),
    ERROR(CL_INVALID_LINKER_OPTIONS, "the linker does not accept the options"),
    ERROR(CL_INVALID_DEVICE_PARTITION_COUNT, "the device has too few compute units for that"),
    ERROR(CL_INVALID_PIPE_SIZE, "the packet size or count is 0 or too large"),
    ERROR(CL_INVALID_DEVICE_QUEUE, "the value is not a device queue"),
    ERROR(CL_INVALID_SPEC_ID, "the module has no specialisation constant of that id"),
    ERROR(CL_MAX_SIZE_RESTRICTION_EXCEEDED, "the argument is larger than the kernel allows"),
};

const struct error_code *error_code_find(cl_int code)
{
    for (size_t i = 0; i < COUNT(codes); i++)
        if (codes[i].code == code)
            return &codes[i];
    return NULL;
}
