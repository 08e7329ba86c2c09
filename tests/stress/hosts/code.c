/* The kernels, and the ways to a built program: from source, through a binary, and by compiling
 * and linking. launches.c has each kernel's model. */
#include <stdio.h>

#include "host.h"

static const char prototype[] = "uint scramble(uint value, uint key);\n";
static const char helper[] = "uint scramble(uint value, uint key) { return value * 3 ^ key; }\n";
static const char kernels[] =
    "kernel void blend(global uint *out, global const uint *in, uint key, ulong tag) {\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] = scramble(out[i], key) + in[i] + (tag == 1);\n"
    "}\n"
    "kernel void turn(global uint *out, global const uint *in, uint key, local uint *tile) {\n"
    "    tile[get_local_id(0)] = in[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = scramble(tile[3 - get_local_id(0)], key);\n"
    "}\n"
    "kernel void total(global uint *out, global const uint *in, uint key) {\n"
    "    atomic_add(out, in ? in[get_global_id(0)] : key);\n"
    "}\n"
    "kernel void draw(write_only image2d_t out, global const uint *in, uint key) {\n"
    "    int i = get_global_id(0), width = get_image_width(out);\n"
    "    write_imageui(out, (int2)(i % width, i / width), convert_uint4(as_uchar4(in[i] ^ key)));\n"
    "}\n"
    "kernel void sample(global uint *out, read_only image2d_t in, uint key, sampler_t sampler) {\n"
    "    int i = get_global_id(0), width = get_image_width(in);\n"
    "    uint4 pixel = read_imageui(in, sampler, (int2)(i % width, i / width));\n"
    "    out[i] = as_uint(convert_uchar4(pixel)) ^ key;\n"
    "}\n";

static cl_program from_texts(cl_context context, const char *first, const char *second)
{
    const char *texts[] = {first, second};
    const size_t lengths[] = {strlen(first), 0};
    cl_int err = CL_SUCCESS;
    cl_program code = clCreateProgramWithSource(context, second ? 2 : 1, texts, lengths, &err);
    CL(err);
    return code;
}

static void CL_CALLBACK post_built(cl_program code, void *semaphore)
{
    (void)code;
    sem_post(semaphore);
}

static cl_program build(cl_program code, bool has_callback)
{
    sem_t built;
    sem_init(&built, 0, 0);
    CL(clBuildProgram(code, 1, &device, "", has_callback ? post_built : NULL,
                      has_callback ? &built : NULL));
    if (has_callback)
        await_post(&built);
    sem_destroy(&built);
    return code;
}

/* Releases `original`. */
static cl_program through_binary(cl_context context, cl_program original)
{
    size_t size = 0;
    CL(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    CL(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    CL(clReleaseProgram(original));
    cl_int err = CL_SUCCESS;
    cl_program code = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &err);
    free((void *)binary);
    CL(err);
    return code;
}

static cl_program link_parts(cl_context context, const char *options, cl_uint count,
                             const cl_program *parts)
{
    cl_int err = CL_SUCCESS;
    cl_program linked = clLinkProgram(context, 1, &device, options, count, parts, NULL, NULL, &err);
    CL(err);
    for (cl_uint i = 0; i < count; i++)
        CL(clReleaseProgram(parts[i]));
    return linked;
}

static cl_program compile_and_link(cl_context context)
{
    /* Other drivers write embedded headers to files, and may do so outside their own folder. */
    static const char *const names[] = {"scramble.h", "common/scramble.h", "../scramble.h"};
    const char *name = names[is_on_belay ? choose_habit("header", COUNT(names)) : 0];
    char include[64];
    snprintf(include, sizeof include, "#include \"%s\"\n", name);
    cl_program header = from_texts(context, prototype, NULL);
    cl_program parts[] = {from_texts(context, include, kernels), from_texts(context, helper, NULL)};
    CL(clCompileProgram(parts[0], 1, &device, "", 1, &header, &name, NULL, NULL));
    CL(clReleaseProgram(header));
    CL(clCompileProgram(parts[1], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    if (one_in(2))
        parts[1] = link_parts(context, "-create-library", 1, &parts[1]);
    return link_parts(context, "", 2, parts);
}

cl_program code_build_plainly(cl_context context)
{
    return build(from_texts(context, helper, kernels), false);
}

cl_program code_build(cl_context context)
{
    cl_program code = one_in(5) ? compile_and_link(context)
                                : build(from_texts(context, helper, kernels), one_in(2));
    return one_in(3) ? build(through_binary(context, code), one_in(2)) : code;
}
