// Lanes that each walk along a row of unknown length are no more than the cache has ways.
// RUN: ROWS until=widen simd=avx2 options=-DAT=x*n+i
// ROWS: fadd <8 x float>
// RUN: COLUMNS until=widen simd=avx2 options=-DAT=i*n+x
// COLUMNS: fadd <32 x float>
kernel void k(global float *out, global float *in, int n)
{
    int x = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[AT];
    out[x] = sum;
}
