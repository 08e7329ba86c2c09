// The host's struct has an array where the kernel's has a vector, which is aligned to its size.
// expect: type-mismatch
// says: kernel: struct body, 32 bytes {float at 0; float4 at 16}
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    struct loose {
        float mass, speed[4];
    } *loose = calloc(64, sizeof *loose);
    struct body {
        float mass;
        cl_float4 speed;
    } *bodies = calloc(64, sizeof *bodies);
    for (int i = 0; i < 64; i++) loose[i].mass = bodies[i].mass = loose[i].speed[0] = bodies[i].speed.s[0] = 3;
    cl_mem in = own(clCreateBuffer(context, 0, 64 * sizeof *bodies, NULL, &err)), out = zero_buffer(64);
    if (fixed)
        CL(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, 64 * sizeof *bodies, bodies, 0, NULL, NULL));
    else
        CL(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, 64 * sizeof *loose, loose, 0, NULL, NULL));
    cl_kernel kernel = build_kernel("struct body { float mass; float4 speed; };\n"
                                    "kernel void momentum(global const struct body *b, global int *out) {\n"
                                    "    struct body own = b[get_global_id(0)];\n"
                                    "    out[get_global_id(0)] = own.mass * own.speed.x;\n"
                                    "}",
                                    "momentum");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 32, 16); // FAULT
    EXPECT(read_int(out, 31) == 9);
    free(loose);
    free(bodies);
    return end();
}
