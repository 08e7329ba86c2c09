/* The API calls that the runtime implements, and the functions that do so. */
#ifndef BELAY_RUNTIME_CORE_API_H
#define BELAY_RUNTIME_CORE_API_H

#include <CL/cl_icd.h>

#define RUNTIME_CALLS(X)                                                                           \
    X(clGetPlatformIDs, api_get_platform_ids)                                                      \
    X(clGetPlatformInfo, api_get_platform_info)                                                    \
    X(clGetExtensionFunctionAddress, api_get_extension_function_address)                           \
    X(clGetExtensionFunctionAddressForPlatform, api_get_extension_function_address_for_platform)   \
    X(clUnloadCompiler, api_unload_compiler)                                                       \
    X(clUnloadPlatformCompiler, api_unload_platform_compiler)                                      \
    X(clGetDeviceIDs, api_get_device_ids)                                                          \
    X(clGetDeviceInfo, api_get_device_info)                                                        \
    X(clCreateSubDevices, api_create_sub_devices)                                                  \
    X(clRetainDevice, api_retain_device)                                                           \
    X(clReleaseDevice, api_release_device)                                                         \
    X(clGetDeviceAndHostTimer, api_get_device_and_host_timer)                                      \
    X(clGetHostTimer, api_get_host_timer)                                                          \
    X(clCreateContext, api_create_context)                                                         \
    X(clCreateContextFromType, api_create_context_from_type)                                       \
    X(clRetainContext, api_retain_context)                                                         \
    X(clReleaseContext, api_release_context)                                                       \
    X(clGetContextInfo, api_get_context_info)                                                      \
    X(clSetContextDestructorCallback, api_set_context_destructor_callback)                         \
    X(clCreateCommandQueue, api_create_command_queue)                                              \
    X(clCreateCommandQueueWithProperties, api_create_command_queue_with_properties)                \
    X(clRetainCommandQueue, api_retain_command_queue)                                              \
    X(clReleaseCommandQueue, api_release_command_queue)                                            \
    X(clGetCommandQueueInfo, api_get_command_queue_info)                                           \
    X(clSetCommandQueueProperty, api_set_command_queue_property)                                   \
    X(clFlush, api_flush)                                                                          \
    X(clFinish, api_finish)                                                                        \
    X(clCreateUserEvent, api_create_user_event)                                                    \
    X(clSetUserEventStatus, api_set_user_event_status)                                             \
    X(clWaitForEvents, api_wait_for_events)                                                        \
    X(clSetEventCallback, api_set_event_callback)                                                  \
    X(clGetEventInfo, api_get_event_info)                                                          \
    X(clGetEventProfilingInfo, api_get_event_profiling_info)                                       \
    X(clRetainEvent, api_retain_event)                                                             \
    X(clReleaseEvent, api_release_event)                                                           \
    X(clEnqueueMarker, api_enqueue_marker)                                                         \
    X(clEnqueueMarkerWithWaitList, api_enqueue_marker_with_wait_list)                              \
    X(clEnqueueBarrier, api_enqueue_barrier)                                                       \
    X(clEnqueueBarrierWithWaitList, api_enqueue_barrier_with_wait_list)                            \
    X(clEnqueueWaitForEvents, api_enqueue_wait_for_events)                                         \
    X(clEnqueueMigrateMemObjects, api_enqueue_migrate_mem_objects)                                 \
    X(clCreateBuffer, api_create_buffer)                                                           \
    X(clCreateBufferWithProperties, api_create_buffer_with_properties)                             \
    X(clCreateSubBuffer, api_create_sub_buffer)                                                    \
    X(clRetainMemObject, api_retain_mem_object)                                                    \
    X(clReleaseMemObject, api_release_mem_object)                                                  \
    X(clGetMemObjectInfo, api_get_mem_object_info)                                                 \
    X(clSetMemObjectDestructorCallback, api_set_mem_object_destructor_callback)                    \
    X(clEnqueueReadBuffer, api_enqueue_read_buffer)                                                \
    X(clEnqueueWriteBuffer, api_enqueue_write_buffer)                                              \
    X(clEnqueueCopyBuffer, api_enqueue_copy_buffer)                                                \
    X(clEnqueueFillBuffer, api_enqueue_fill_buffer)                                                \
    X(clEnqueueReadBufferRect, api_enqueue_read_buffer_rect)                                       \
    X(clEnqueueWriteBufferRect, api_enqueue_write_buffer_rect)                                     \
    X(clEnqueueCopyBufferRect, api_enqueue_copy_buffer_rect)                                       \
    X(clCreateImage, api_create_image)                                                             \
    X(clCreateImageWithProperties, api_create_image_with_properties)                               \
    X(clCreateImage2D, api_create_image_2d)                                                        \
    X(clCreateImage3D, api_create_image_3d)                                                        \
    X(clGetImageInfo, api_get_image_info)                                                          \
    X(clGetSupportedImageFormats, api_get_supported_image_formats)                                 \
    X(clEnqueueReadImage, api_enqueue_read_image)                                                  \
    X(clEnqueueWriteImage, api_enqueue_write_image)                                                \
    X(clEnqueueCopyImage, api_enqueue_copy_image)                                                  \
    X(clEnqueueFillImage, api_enqueue_fill_image)                                                  \
    X(clEnqueueCopyImageToBuffer, api_enqueue_copy_image_to_buffer)                                \
    X(clEnqueueCopyBufferToImage, api_enqueue_copy_buffer_to_image)                                \
    X(clEnqueueMapBuffer, api_enqueue_map_buffer)                                                  \
    X(clEnqueueMapImage, api_enqueue_map_image)                                                    \
    X(clEnqueueUnmapMemObject, api_enqueue_unmap_mem_object)                                       \
    X(clCreateSampler, api_create_sampler)                                                         \
    X(clCreateSamplerWithProperties, api_create_sampler_with_properties)                           \
    X(clRetainSampler, api_retain_sampler)                                                         \
    X(clReleaseSampler, api_release_sampler)                                                       \
    X(clGetSamplerInfo, api_get_sampler_info)                                                      \
    X(clSVMAlloc, api_svm_alloc)                                                                   \
    X(clSVMFree, api_svm_free)                                                                     \
    X(clEnqueueSVMFree, api_enqueue_svm_free)                                                      \
    X(clEnqueueSVMMemcpy, api_enqueue_svm_memcpy)                                                  \
    X(clEnqueueSVMMemFill, api_enqueue_svm_mem_fill)                                               \
    X(clEnqueueSVMMap, api_enqueue_svm_map)                                                        \
    X(clEnqueueSVMUnmap, api_enqueue_svm_unmap)                                                    \
    X(clEnqueueSVMMigrateMem, api_enqueue_svm_migrate_mem)                                         \
    X(clCreateProgramWithSource, api_create_program_with_source)                                   \
    X(clCreateProgramWithIL, api_create_program_with_il)                                           \
    X(clCreateProgramWithBinary, api_create_program_with_binary)                                   \
    X(clCreateProgramWithBuiltInKernels, api_create_program_with_built_in_kernels)                 \
    X(clRetainProgram, api_retain_program)                                                         \
    X(clReleaseProgram, api_release_program)                                                       \
    X(clSetProgramSpecializationConstant, api_set_program_specialization_constant)                 \
    X(clBuildProgram, api_build_program)                                                           \
    X(clCompileProgram, api_compile_program)                                                       \
    X(clLinkProgram, api_link_program)                                                             \
    X(clGetProgramInfo, api_get_program_info)                                                      \
    X(clGetProgramBuildInfo, api_get_program_build_info)                                           \
    X(clCreateKernel, api_create_kernel)                                                           \
    X(clCreateKernelsInProgram, api_create_kernels_in_program)                                     \
    X(clCloneKernel, api_clone_kernel)                                                             \
    X(clRetainKernel, api_retain_kernel)                                                           \
    X(clReleaseKernel, api_release_kernel)                                                         \
    X(clSetKernelArg, api_set_kernel_arg)                                                          \
    X(clSetKernelArgSVMPointer, api_set_kernel_arg_svm_pointer)                                    \
    X(clSetKernelExecInfo, api_set_kernel_exec_info)                                               \
    X(clGetKernelInfo, api_get_kernel_info)                                                        \
    X(clGetKernelArgInfo, api_get_kernel_arg_info)                                                 \
    X(clGetKernelWorkGroupInfo, api_get_kernel_work_group_info)                                    \
    X(clGetKernelSubGroupInfo, api_get_kernel_sub_group_info)                                      \
    X(clEnqueueNDRangeKernel, api_enqueue_ndrange_kernel)                                          \
    X(clEnqueueTask, api_enqueue_task)                                                             \
    X(clEnqueueNativeKernel, api_enqueue_native_kernel)                                            \
    X(clCreatePipe, api_create_pipe)                                                               \
    X(clGetPipeInfo, api_get_pipe_info)                                                            \
    X(clSetDefaultDeviceCommandQueue, api_set_default_device_command_queue)                        \
    X(clSetProgramReleaseCallback, api_set_program_release_callback)

/* The calls of extensions, which programs fetch by name. A row in the guard's table of calls is all
 * that it takes to have one guarded. */
#define RUNTIME_EXTENSION_CALLS(X)                                                                 \
    X(clCreateCommandQueueWithPropertiesKHR, api_create_command_queue_with_properties)             \
    X(clCreateProgramWithILKHR, api_create_program_with_il)                                        \
    X(clGetKernelSubGroupInfoKHR, api_get_kernel_sub_group_info)

/* Each has the very type of the call that it implements. */
#define DECLARE_CALL(call, function) extern __typeof__(call)(function);
RUNTIME_CALLS(DECLARE_CALL)
RUNTIME_EXTENSION_CALLS(DECLARE_CALL) // NOLINT(readability-redundant-declaration)

/* Fills the slots of the extensions that Belay does not offer. */
void absent_fill_slots(cl_icd_dispatch *table);

#endif
