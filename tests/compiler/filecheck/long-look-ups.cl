// A long loop of table look-ups runs lane by lane, where lanes would take a load each anyway.
// RUN: TABLE until=hoist_checks simd=avx2 options=-DSTEP(x)=box[(x)&255]
// TABLE: belay.alone
// A loop of as much arithmetic stays in lanes.
// RUN: SUMS until=hoist_checks simd=avx2 options=-DSTEP(x)=((x)&255)*77
// SUMS-NOT: belay.alone
constant ulong box[256] = {3, 1, 4, 1, 5, 9, 2, 6, [255] = 5};

kernel void k(global ulong *data, int rounds)
{
    ulong s[8];
    for (int i = 0; i < 8; i++)
        s[i] = data[get_global_id(0)] + i;
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 32; i++)
            s[i & 7] ^= STEP(s[(i + 4) & 7]) ^ STEP(s[(i + 3) & 7] >> 8) ^
                        STEP(s[(i + 2) & 7] >> 16) ^ STEP(s[(i + 1) & 7] >> 56);
    data[get_global_id(0)] = s[0];
}
