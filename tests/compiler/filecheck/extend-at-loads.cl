// Bytes are widened in the block that loads them.
// RUN: ONCE until=extend_at_loads simd=avx2 options=-DKEEP=0
// ONCE: quick:
// ONCE: = load <32 x i8>
// ONCE-NEXT: = zext <32 x i8>
// Not if they are needed as bytes too.
// RUN: TWICE until=extend_at_loads simd=avx2 options=-DKEEP=1
// TWICE: = phi <32 x i8>
kernel void k(global const uchar *in, global int *out, global uchar *copy)
{
    size_t x = get_global_id(0);
    uchar value = in[x];
    out[x] = value * 1000;
    if (KEEP)
        copy[x] = value;
}
