// An index that is mirrored at an edge is a row, behind a test.
// RUN: ROW until=widen simd=avx2 local=8,1,1 options=-DAT=abs(x-2)
// RUN: ROW until=widen simd=avx2 local=8,1,1 options=-DAT=min(x,n-x)
// ROW: quick{{[0-9]*}}:
// ROW-NOT: insertelement
// ROW: load <8 x float>
// ROW: insertelement <8 x float>
// Lines that do not mirror each other are not.
// RUN: APART until=widen simd=avx2 local=8,1,1 options=-DAT=min(x,n-2*x)
// APART: quick{{[0-9]*}}:
// APART-NOT: load <8 x float>
// APART: insertelement <8 x float>
kernel void k(global float *out, global const float *in, int n)
{
    int x = get_global_id(0);
    out[x] = in[AT];
}
