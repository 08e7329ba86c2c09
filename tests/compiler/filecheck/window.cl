// Lanes whose index is halved lie close together, and take one load.
// RUN: HALVED until=widen local=8,1,1 options=-DAT=n+x/2
// HALVED: load <8 x i32>
// RUN: SQUARED until=widen local=8,1,1 options=-DAT=n+x*x/2
// SQUARED-NOT: load <8 x i32>
kernel void k(global float *out, global const float *in, int n)
{
    int x = get_global_id(0);
    out[x] = in[AT];
}
