// The host packs points as three floats; the kernel's float3 takes the room of four.
// expect: out-of-bounds
// says: 64 packed triples
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    struct {
        float x, y, z;
    } points[64];
    for (int i = 0; i < 64; i++) points[i].x = (float)i, points[i].y = 1, points[i].z = 2;
    cl_mem in = own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof points, points, &err));
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("manhattan");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 64, 16);
    EXPECT(read_int(out, 63) == 66);
    return end();
}
