/* Moves that make, retain and release objects other than programs and kernels. */
#include "api.h"

static void CL_CALLBACK ignore_message(const char *message, const void *details, size_t size_bytes,
                                       void *unused)
{
    (void)message, (void)details, (void)size_bytes, (void)unused;
}

static void CL_CALLBACK ignore_context(cl_context context, void *unused)
{
    (void)context, (void)unused;
}

static void make_sub_devices(void)
{
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, (long)wild(1), 0};
    const cl_device_partition_property by_counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, (long)wild(1),
                                                      (long)wild(2), 0, 0};
    cl_device_id made[3] = {0};
    api.clCreateSubDevices(pick(DEVICES), spoil(below(2) ? equally : by_counts),
                           (cl_uint)below(COUNT(made) + 1), made, spoil(&(cl_uint){0}));
    for (size_t i = 0; i < COUNT(made); i++)
        shelve(DEVICES, made[i]);
}

void make_context(void)
{
    const cl_context_properties list[] = {(long)wild(CL_CONTEXT_PLATFORM), (long)pick_platform(),
                                          0};
    const cl_context_properties *properties = below(2) ? spoil(list) : NULL;
    cl_device_id devices[] = {pick(DEVICES), pick(DEVICES)};
    error_callback notify = below(2) ? ignore_message : NULL;
    size_t choice = below(4);
    if (choice == 3)
        api.clSetContextDestructorCallback(pick(CONTEXTS), below(2) ? ignore_context : NULL, NULL);
    else if (choice == 0)
        shelve(CONTEXTS, api.clCreateContext(properties, (cl_uint)below(3), spoil((void *)devices),
                                             notify, NULL, spoil(&(cl_int){0})));
    else if (choice == 1)
        shelve(CONTEXTS, api.clCreateContextFromType(properties, wild(CL_DEVICE_TYPE_CPU), notify,
                                                     NULL, NULL));
    else
        make_sub_devices();
}

void make_queue(void)
{
    const cl_queue_properties list[] = {wild(CL_QUEUE_PROPERTIES), wild(below(5)), 0};
    const cl_queue_properties *properties = below(4) ? spoil(list) : NULL;
    cl_context context = pick(CONTEXTS);
    size_t choice = below(8);
    if (choice == 0)
        api.clSetCommandQueueProperty(pick(QUEUES), wild(below(4)), (cl_bool)below(2),
                                      spoil(&(cl_command_queue_properties){0}));
    else if (choice == 1)
        shelve(QUEUES,
               api.clCreateCommandQueueWithPropertiesKHR(context, pick(DEVICES), properties, NULL));
    else if (choice < 5)
        shelve(QUEUES,
               api.clCreateCommandQueueWithProperties(context, pick(DEVICES), properties, NULL));
    else
        shelve(QUEUES, api.clCreateCommandQueue(context, pick(DEVICES), below(5), NULL));
}

static cl_mem_flags choose_flags(void)
{
    return below(4) ? 0 : (cl_mem_flags)1 << below(14);
}

void make_buffer(void)
{
    cl_mem_flags flags = choose_flags();
    const cl_mem_properties list[] = {wild(0), 0, 0};
    cl_buffer_region region = {wild(128 * below(2)), wild(256)};
    size_t choice = below(3), size = wild(below(50) ? 1024 : HOST_BYTES);
    /* Only the guard knows how much there is at a pointer. */
    bool has_data = flags & CL_MEM_USE_HOST_PTR && (is_guarded || size <= HOST_BYTES);
    void *data = has_data ? spoil(host) : NULL;
    if (choice == 0)
        shelve(BUFFERS, api.clCreateBuffer(pick(CONTEXTS), flags, size, data, spoil(&(cl_int){0})));
    else if (choice == 1)
        shelve(BUFFERS, api.clCreateBufferWithProperties(pick(CONTEXTS), spoil(list), flags, size,
                                                         data, NULL));
    else
        shelve(BUFFERS, api.clCreateSubBuffer(pick(BUFFERS), flags,
                                              (cl_uint)wild(CL_BUFFER_CREATE_TYPE_REGION),
                                              spoil(&region), NULL));
}

void make_image(void)
{
    cl_mem_flags flags = choose_flags();
    cl_image_desc desc = {.image_type = (cl_uint)wild(CL_MEM_OBJECT_IMAGE2D + below(6)),
                          .image_width = wild(6),
                          .image_height = wild(6),
                          .image_depth = wild(2),
                          .image_array_size = wild(6),
                          .image_row_pitch = wild(0),
                          .buffer = below(4) ? NULL : pick(below(2) ? BUFFERS : IMAGES)};
    cl_image_format sound = {(cl_uint)wild(CL_R), (cl_uint)wild(CL_FLOAT)};
    const cl_image_format *format = spoil(&sound);
    const cl_mem_properties list[] = {wild(0), 0, 0};
    cl_context context = pick(CONTEXTS);
    size_t choice = below(6);
    if (choice == 0)
        shelve(IMAGES,
               api.clCreateImage2D(context, flags, format, wild(6), wild(6), wild(0), NULL, NULL));
    else if (choice == 1)
        shelve(IMAGES, api.clCreateImage3D(context, flags, format, wild(6), wild(6), wild(2),
                                           wild(0), wild(0), NULL, NULL));
    else if (choice == 2)
        shelve(IMAGES, api.clCreateImageWithProperties(context, spoil(list), flags, format,
                                                       spoil(&desc), NULL, NULL));
    else
        shelve(IMAGES, api.clCreateImage(context, flags, format, spoil(&desc), NULL, NULL));
}

static void CL_CALLBACK ignore_mem(cl_mem mem, void *unused)
{
    (void)mem, (void)unused;
}

void make_other(void)
{
    const cl_sampler_properties list[] = {wild(CL_SAMPLER_NORMALIZED_COORDS), wild(CL_FALSE),
                                          wild(CL_SAMPLER_FILTER_MODE), wild(CL_FILTER_LINEAR), 0};
    size_t choice = below(5);
    if (choice == 0)
        shelve(SAMPLERS,
               api.clCreateSampler(pick(CONTEXTS), CL_TRUE, (cl_uint)wild(CL_ADDRESS_CLAMP),
                                   CL_FILTER_LINEAR, NULL));
    else if (choice == 1)
        shelve(SAMPLERS, api.clCreateSamplerWithProperties(pick(CONTEXTS), spoil(list), NULL));
    else if (choice == 2)
        api.clSetMemObjectDestructorCallback(pick(below(2) ? BUFFERS : IMAGES),
                                             below(8) ? ignore_mem : NULL, NULL);
    else
        shelve(SVM, api.clSVMAlloc(home, choose_flags(), wild(SVM_BYTES), (cl_uint)wild(0)));
}

void retain_any(void)
{
    enum shelf shelf = (enum shelf)below(SVM);
    void *handle = pick(shelf);
    cl_int err = shelf == DEVICES ? (below(2) ? api.clRetainDevice : api.clRetainDeviceEXT)(handle)
                 : shelf == CONTEXTS ? api.clRetainContext(handle)
                 : shelf == QUEUES   ? api.clRetainCommandQueue(handle)
                 : shelf == SAMPLERS ? api.clRetainSampler(handle)
                 : shelf == PROGRAMS ? api.clRetainProgram(handle)
                 : shelf == KERNELS  ? api.clRetainKernel(handle)
                 : shelf == EVENTS   ? api.clRetainEvent(handle)
                                     : api.clRetainMemObject(handle);
    if (!err && handle == home)
        api.clReleaseContext(home);
    else if (!err)
        release(shelf, handle);
}

void release_any(void)
{
    static const enum shelf choices[] = {DEVICES,  CONTEXTS, QUEUES, BUFFERS, IMAGES,
                                         SAMPLERS, KERNELS,  EVENTS, SVM};
    enum shelf shelf = choices[below(COUNT(choices))];
    release(shelf, pick(shelf));
}
