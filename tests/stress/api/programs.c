/* Moves with programs and kernels. */
#include <stdlib.h>

#include "api.h"

static const char *const source = "kernel void k(global int *p, int n) { if (n == 77) *p = 1; }";

/* SPIR-V for an empty kernel `k` and a specialisation constant 0, an instruction a row. */
/* clang-format off */
static const uint32_t module[] = {
    0x07230203, 0x10000, 0, 7, 0,
    0x20011, 4,          /* OpCapability Addresses */
    0x20011, 6,          /* OpCapability Kernel */
    0x3000e, 2, 2,       /* OpMemoryModel Physical64 OpenCL */
    0x4000f, 6, 1, 'k',  /* OpEntryPoint Kernel %1 "k" */
    0x40047, 2, 1, 0,    /* OpDecorate %2 SpecId 0 */
    0x40015, 3, 32, 0,   /* %3 = OpTypeInt 32 0 */
    0x40032, 3, 2, 7,    /* %2 = OpSpecConstant %3 7 */
    0x20013, 4,          /* %4 = OpTypeVoid */
    0x30021, 5, 4,       /* %5 = OpTypeFunction %4 */
    0x50036, 4, 1, 0, 5, /* %1 = OpFunction %4 None %5 */
    0x200f8, 6,          /* %6 = OpLabel */
    0x100fd,             /* OpReturn */
    0x10038,             /* OpFunctionEnd */
};
/* clang-format on */

static void CL_CALLBACK use_program(cl_program program, void *unused)
{
    (void)unused;
    api.clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, 0, NULL, NULL);
}

static cl_program from_source(void)
{
    return api.clCreateProgramWithSource(pick(CONTEXTS), 1, spoil((const void *)&source), NULL,
                                         NULL);
}

static cl_program from_module(void)
{
    size_t size = below(4) ? sizeof module : below(sizeof module);
    cl_program program = (below(2) ? api.clCreateProgramWithIL : api.clCreateProgramWithILKHR)(
        pick(CONTEXTS), spoil(module), size, NULL);
    api.clSetProgramSpecializationConstant(below(4) ? program : pick(PROGRAMS), (cl_uint)wild(0),
                                           below(4) ? 4 : below(9), spoil(&(uint64_t){0}));
    return program;
}

/* Another thread may build the original anew between the two queries, so there is room to spare. */
static cl_program from_binary(void)
{
    cl_program original = pick(PROGRAMS);
    size_t sizes[2] = {0};
    unsigned char *binaries[] = {calloc(1, HOST_BYTES), NULL};
    api.clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    api.clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binaries, (void *)binaries, NULL);
    if (binaries[0] && !below(4))
        binaries[0][below(sizes[0] + 1)] ^= 1;
    sizes[0] -= below(8) ? 0 : below(sizes[0] + 1);
    cl_program program = api.clCreateProgramWithBinary(
        pick(CONTEXTS), 1, &(cl_device_id){pick(DEVICES)}, spoil(sizes), spoil((void *)binaries),
        spoil(&(cl_int){0}), NULL);
    free(binaries[0]);
    return program;
}

static const char *choose_options(void)
{
    return below(8) ? NULL : spoil(below(2) ? "" : "-no-such-option");
}

static cl_program from_parts(void)
{
    cl_program parts[] = {below(4) ? from_source() : NULL, pick(PROGRAMS)};
    const char *name = "unused.h";
    cl_uint header_count = !below(4);
    api.clCompileProgram(parts[0] ? parts[0] : pick(PROGRAMS), 0, NULL, choose_options(),
                         header_count, header_count ? spoil((void *)&parts[1]) : NULL,
                         header_count ? spoil((void *)&name) : NULL, below(2) ? use_program : NULL,
                         NULL);
    cl_program linked =
        api.clLinkProgram(pick(CONTEXTS), 0, NULL, choose_options(), below(4) ? 1 : 2,
                          spoil((void *)parts), below(2) ? use_program : NULL, NULL, NULL);
    release(PROGRAMS, parts[0]);
    return linked;
}

static void build_one(cl_program program)
{
    cl_uint count = !below(4);
    api.clBuildProgram(program, count, count ? spoil((void *)&(cl_device_id){pick(DEVICES)}) : NULL,
                       choose_options(), below(2) ? use_program : NULL, NULL);
}

void make_program(void)
{
    static cl_program (*const ways[])(void) = {from_source, from_source, from_module, from_binary,
                                               from_parts};
    cl_program program = ways[below(COUNT(ways))]();
    if (program && below(8))
        build_one(program);
    shelve(PROGRAMS, program);
}

void build(void)
{
    build_one(pick(PROGRAMS));
}

void make_kernel(void)
{
    cl_kernel made = NULL;
    size_t choice = below(3);
    if (choice == 0)
        made = api.clCreateKernel(pick(PROGRAMS), spoil(below(8) ? "k" : "other"), NULL);
    else if (choice == 1)
        made = api.clCloneKernel(pick(KERNELS), NULL);
    else
        api.clCreateKernelsInProgram(pick(PROGRAMS), (cl_uint)below(2), &made,
                                     spoil(&(cl_uint){0}));
    shelve(KERNELS, made);
}

void launch(void)
{
    cl_kernel kernel = pick(KERNELS);
    void *argument = pick(below(8) ? BUFFERS : SAMPLERS);
    api.clSetKernelArg(kernel, (cl_uint)wild(0), wild(sizeof argument), spoil((void *)&argument));
    api.clSetKernelArg(kernel, 1, wild(sizeof(int)), &(int){0});
    if (!below(4))
        api.clSetKernelArgSVMPointer(kernel, (cl_uint)below(3), pick(SVM));
    if (!below(8))
        api.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS + (cl_uint)below(3),
                                4 * below(5), spoil((void *[]){pick(SVM), pick(SVM)}));
    size_t global[] = {below(2) * 64, 1, 1}, local[] = {below(2) ? 1 : 4097 * below(3), 1, 1};
    size_t offset[3];
    if (below(8))
        api.clEnqueueNDRangeKernel(pick(QUEUES), kernel, (cl_uint)wild(1),
                                   below(4) ? NULL : wild_triple(offset, 0), spoil(global),
                                   spoil(local), LINKS);
    else
        api.clEnqueueTask(pick(QUEUES), kernel, LINKS);
}
