#include "device.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/opencl.h"

enum { WEARING_LAUNCHES = 5 };

struct arguments {
    cl_mem whole, objects[CANVAS + 1]; /* NULL where a parameter has no object of its own */
    cl_sampler sampler;
};

static cl_mem create_region(cl_mem whole, enum parameter parameter)
{
    struct region region = plan_region(parameter);
    cl_mem_flags flags = parameter < RESULTS ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int err = CL_SUCCESS;
    cl_mem mem =
        whole ? clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){region.offset_bytes, region.size_bytes}, &err)
              : clCreateBuffer(cl.context, flags, region.size_bytes, NULL, &err);
    assert_cl(err);
    return mem;
}

static cl_mem create_image(const struct plan *plan, enum parameter parameter)
{
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const struct {
        cl_mem_object_type type;
        cl_channel_type channel_types[5]; /* by their size */
    } kinds[] = {
        {CL_MEM_OBJECT_IMAGE2D, {0, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, 0, CL_UNSIGNED_INT32}},
        {CL_MEM_OBJECT_IMAGE3D, {0, CL_SIGNED_INT8, CL_SIGNED_INT16, 0, CL_SIGNED_INT32}},
        {CL_MEM_OBJECT_IMAGE2D_ARRAY, {[4] = CL_FLOAT}},
    };
    struct host_image image = plan_image(plan, parameter);
    size_t kind = parameter == CANVAS ? 0 : parameter - PICTURE;
    cl_image_format format = {orders[image.channels],
                              kinds[kind].channel_types[image.channel_bytes]};
    cl_image_desc description = {.image_type = kinds[kind].type,
                                 .image_width = (size_t)image.extent[0],
                                 .image_height = (size_t)image.extent[1],
                                 .image_depth = (size_t)image.extent[2],
                                 .image_array_size = (size_t)image.extent[2]};
    cl_int err = CL_SUCCESS;
    cl_mem mem =
        clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &description, image.texels, &err);
    assert_cl(err);
    return mem;
}

static void set_images(cl_kernel kernel, const struct plan *plan, struct arguments *arguments)
{
    for (enum parameter i = PICTURE; i <= CANVAS; i++)
        opencl_set_mem(kernel, i, arguments->objects[i] = create_image(plan, i));
    cl_int err = CL_SUCCESS;
    arguments->sampler =
        clCreateSampler(cl.context, CL_FALSE,
                        plan->flags & SAMPLES_BORDER ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE,
                        CL_FILTER_NEAREST, &err);
    assert_cl(err);
    assert_cl(clSetKernelArg(kernel, SAMPLER, sizeof(cl_sampler), (void *)&arguments->sampler));
}

static struct arguments set_arguments(cl_kernel kernel, const struct plan *plan, cl_mem input)
{
    struct arguments arguments = {0};
    if (plan->flags & AS_SUB_BUFFERS)
        arguments.whole = opencl_buffer(NULL, offsetof(struct memory, canvas));
    arguments.objects[FACTORS] = opencl_buffer(plan_input(), FACTOR_BYTES);
    opencl_set_mem(kernel, INPUT, input);
    opencl_set_mem(kernel, FACTORS, arguments.objects[FACTORS]);
    for (enum parameter i = FRONT; i <= VIEW; i++) {
        arguments.objects[i] = create_region(arguments.whole, i);
        opencl_set_mem(kernel, i, arguments.objects[plan_owner(plan, i)]);
    }
    assert_cl(clSetKernelArg(kernel, SPARE, MAX_GROUP_ITEMS * sizeof(cl_ulong), NULL));
    assert_cl(clSetKernelArg(kernel, ARGUMENT, sizeof plan->argument, &plan->argument));
    assert_cl(clSetKernelArg(kernel, GIVEN, RECORD_BYTES, plan_input()));
    if (plan->flags & WITH_IMAGES)
        set_images(kernel, plan, &arguments);
    return arguments;
}

static void release_arguments(const struct arguments *arguments)
{
    for (size_t i = 0; i < COUNT(arguments->objects); i++)
        if (arguments->objects[i])
            assert_cl(clReleaseMemObject(arguments->objects[i]));
    if (arguments->whole)
        assert_cl(clReleaseMemObject(arguments->whole));
    if (arguments->sampler)
        assert_cl(clReleaseSampler(arguments->sampler));
}

static void transfer(const struct plan *plan, const struct arguments *arguments,
                     struct memory *memory, bool is_write)
{
    for (enum parameter i = FRONT; i <= VIEW; i++) {
        struct region region = plan_region(i);
        uint8_t *bytes = memory->regions + region.offset_bytes;
        if (is_write)
            assert_cl(clEnqueueWriteBuffer(cl.queue, arguments->objects[i], CL_TRUE, 0,
                                           region.size_bytes, bytes, 0, NULL, NULL));
        else
            opencl_read(arguments->objects[i], bytes, region.size_bytes);
    }
    cl_mem canvas = arguments->objects[CANVAS];
    struct host_image image = plan_image(plan, CANVAS);
    size_t origin[3] = {0}, extent[3] = {(size_t)image.extent[0], (size_t)image.extent[1], 1};
    if (canvas && is_write)
        assert_cl(clEnqueueWriteImage(cl.queue, canvas, CL_TRUE, origin, extent, 0, 0,
                                      memory->canvas, 0, NULL, NULL));
    else if (canvas)
        assert_cl(clEnqueueReadImage(cl.queue, canvas, CL_TRUE, origin, extent, 0, 0,
                                     memory->canvas, 0, NULL, NULL));
}

static void launch(cl_kernel kernel, const struct plan *plan, cl_mem input)
{
    cl_int err = CL_SUCCESS;
    void *mapping = NULL;
    if (plan->flags & INPUT_MAPPED)
        mapping = clEnqueueMapBuffer(cl.queue, input, CL_TRUE, CL_MAP_READ, 0, INPUT_BYTES, 0, NULL,
                                     NULL, &err);
    assert_cl(err);
    cl_event done = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, plan->work_dim, plan->offset, plan->global,
                                     plan->local[0] ? plan->local : NULL, 0, NULL, &done));
    assert_cl(clWaitForEvents(1, &done));
    assert_cl(clReleaseEvent(done));
    if (mapping)
        assert_cl(clEnqueueUnmapMemObject(cl.queue, input, mapping, 0, NULL, NULL));
}

static void run_kernel(cl_program program, const struct plan *plan, cl_mem input,
                       struct memory *memory)
{
    char name[32];
    snprintf(name, sizeof name, "k%" PRIu64, plan->seed);
    cl_kernel kernel = opencl_kernel_of(program, name);
    struct arguments arguments = set_arguments(kernel, plan, input);
    plan_fill(memory);
    transfer(plan, &arguments, memory, true);
    if (plan->flags & WORN) {
        for (size_t size = 1; size <= WEARING_LAUNCHES; size++)
            assert_cl(opencl_launch(kernel, 9 * size, 9 * size));
        transfer(plan, &arguments, memory, true);
    }
    launch(kernel, plan, input);
    transfer(plan, &arguments, memory, false);
    release_arguments(&arguments);
    assert_cl(clReleaseKernel(kernel));
}

void device_run(const char *source, const char *options, struct memory *memories)
{
    char all_options[128];
    snprintf(all_options, sizeof all_options,
             "-w -cl-std=CL2.0 -cl-fp32-correctly-rounded-divide-sqrt %s", options);
    opencl_set_up(NULL);
    cl_program program = opencl_program(source, all_options);
    cl_mem input = opencl_buffer(plan_input(), INPUT_BYTES);
    for (struct plan plan; plan_read(&source, &plan);)
        run_kernel(program, &plan, input, memories++);
    assert_cl(clReleaseMemObject(input));
    assert_cl(clReleaseProgram(program));
    opencl_tear_down(NULL);
}
