/* Launches of the kernels of code.c, and their models. Each takes an output, an input and a key. */
#include "host.h"

/* One size of group, since drivers compile a kernel anew for each. */
enum { GROUP_ITEMS = 4 };
enum kernel { BLEND, TURN, TOTAL, DRAW, SAMPLE, KERNELS };

static const struct {
    const char *name;
    unsigned out_kinds, in_kinds;
} kernels[KERNELS] = {
    [BLEND] = {"blend", BUFFER | SVM, BUFFER | SVM}, [TURN] = {"turn", BUFFER | SVM, BUFFER | SVM},
    [TOTAL] = {"total", BUFFER | SVM, BUFFER | SVM}, [DRAW] = {"draw", IMAGE, BUFFER | SVM},
    [SAMPLE] = {"sample", BUFFER | SVM, IMAGE},
};

struct launch {
    enum kernel kernel;
    struct view *out, *in; /* `in` is NULL for a null pointer */
    uint32_t key;
    size_t first, count;
};

static uint32_t scramble(uint32_t value, uint32_t key)
{
    return value * 3 ^ key;
}

static void run_model(const struct launch *launch)
{
    uint32_t *out = (uint32_t *)launch->out->model, key = launch->key;
    for (size_t group = launch->first; group < launch->first + launch->count;
         group += GROUP_ITEMS) {
        uint32_t in[GROUP_ITEMS] = {key, key, key, key};
        if (launch->in)
            memcpy(in, launch->in->model + group * sizeof *in, sizeof in);
        for (size_t i = 0; i < GROUP_ITEMS; i++)
            if (launch->kernel == BLEND)
                out[group + i] = scramble(out[group + i], key) + in[i];
            else if (launch->kernel == TURN)
                out[group + i] = scramble(in[GROUP_ITEMS - 1 - i], key);
            else if (launch->kernel == TOTAL)
                *out += in[i];
            else
                out[group + i] = in[i] ^ key;
    }
}

static void set_memory(cl_kernel kernel, cl_uint index, const struct view *view)
{
    if (view && view->kind == SVM)
        CL(clSetKernelArgSVMPointer(kernel, index, view->pointer));
    else
        CL(clSetKernelArg(kernel, index, sizeof(cl_mem), view ? (const void *)&view->mem : NULL));
}

/* A buffer is an argument for a while, or its handle serves as a number. It is gone by the launch.
 */
static void set_decoy(cl_kernel kernel, cl_uint index)
{
    cl_int err = CL_SUCCESS;
    cl_mem decoy = clCreateBuffer(program.context, 0, 4, NULL, &err);
    CL(err);
    CL(clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&decoy));
    CL(clReleaseMemObject(decoy));
}

static cl_kernel prepare(const struct launch *launch, cl_sampler sampler)
{
    cl_int err = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program.code, kernels[launch->kernel].name, &err);
    CL(err);
    if (launch->kernel != DRAW && one_in(8))
        set_decoy(kernel, 0);
    set_memory(kernel, 0, launch->out);
    set_memory(kernel, 1, launch->in);
    CL(clSetKernelArg(kernel, 2, sizeof launch->key, &launch->key));
    if (launch->kernel == BLEND && has_habit("handle as number", 0) && one_in(2))
        set_decoy(kernel, 3);
    else if (launch->kernel == BLEND)
        CL(clSetKernelArg(kernel, 3, sizeof(cl_ulong), &(cl_ulong){0}));
    else if (launch->kernel == TURN)
        CL(clSetKernelArg(kernel, 3, GROUP_ITEMS * sizeof(cl_uint), NULL));
    else if (launch->kernel == SAMPLE)
        CL(clSetKernelArg(kernel, 3, sizeof(cl_sampler), (const void *)&sampler));
    /* PoCL crashes on the clone of a kernel that has a null argument. */
    if (!one_in(4) || (!launch->in && !is_on_belay))
        return kernel;
    cl_kernel clone = clCloneKernel(kernel, &err);
    CL(err);
    CL(clReleaseKernel(kernel));
    return clone;
}

static bool suits(const struct view *view)
{
    return view && (view->kind != IMAGE || view->image_type == CL_MEM_OBJECT_IMAGE2D);
}

static bool choose(struct launch *launch)
{
    launch->kernel = (enum kernel)below(KERNELS);
    struct view *out = launch->out = view_pick(kernels[launch->kernel].out_kinds);
    struct view *in = launch->in = view_pick(kernels[launch->kernel].in_kinds);
    /* One object may be both arguments where each work-item keeps to its own element. */
    if (!suits(out) || !suits(in) ||
        (out->root == in->root && (out != in || launch->kernel == TOTAL)))
        return false;
    size_t bytes = out->size_bytes < in->size_bytes ? out->size_bytes : in->size_bytes;
    size_t groups = bytes / (GROUP_ITEMS * sizeof(uint32_t));
    launch->first = one_in(3) ? GROUP_ITEMS * below(groups) : 0;
    launch->count = GROUP_ITEMS * groups - launch->first;
    launch->key = (uint32_t)below(UINT32_MAX);
    if (launch->kernel == TOTAL && one_in(4))
        launch->in = NULL;
    return true;
}

void launch(void)
{
    struct launch launch;
    if (!choose(&launch))
        return;
    cl_int err = CL_SUCCESS;
    cl_sampler sampler = clCreateSampler(program.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                         CL_FILTER_NEAREST, &err);
    CL(err);
    cl_kernel kernel = prepare(&launch, sampler);
    struct access input = launch.in ? view_access_all(launch.in, false) : (struct access){0};
    struct command *command = command_begin(view_access_all(launch.out, true), input, false);
    CL(clEnqueueNDRangeKernel(command->queue->handle, kernel, 1, &launch.first, &launch.count,
                              &(size_t){GROUP_ITEMS}, LINKS(command)));
    /* A launch has the arguments that were set when it was enqueued. */
    CL(clSetKernelArg(kernel, 2, sizeof launch.key, &(uint32_t){0}));
    CL(clReleaseKernel(kernel));
    CL(clReleaseSampler(sampler));
    run_model(&launch);
    command_end(command);
}

struct inversion {
    uint8_t *bytes; /* a buffer's handle, until the driver puts its address here */
    size_t size_bytes;
};

static void CL_CALLBACK invert(void *argument)
{
    const struct inversion *inversion = argument;
    for (size_t i = 0; i < inversion->size_bytes; i++)
        inversion->bytes[i] ^= 0xff;
}

/* A native kernel turns some checks off for good, so only the last program of a hundred has any.
 * PoCL gets them wrong by itself. */
void launch_native(void)
{
    struct view *view = is_on_belay && program.seed % 100 == 99 ? view_pick(BUFFER) : NULL;
    if (!view)
        return;
    struct inversion inversion = {(uint8_t *)view->mem, view->size_bytes};
    struct command *command = command_begin(view_access_all(view, true), (struct access){0}, false);
    CL(clEnqueueNativeKernel(command->queue->handle, invert, &inversion, sizeof inversion, 1,
                             &view->mem, (const void *[]){(void *)&inversion.bytes},
                             LINKS(command)));
    invert(&(struct inversion){view->model, view->size_bytes});
    command_end(command);
}
