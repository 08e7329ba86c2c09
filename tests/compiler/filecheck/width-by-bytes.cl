// A hash whose state spills gets one register for each value, whatever its size.
// RUN: LONGS until=plan_lanes simd=avx2 options=-DT=ulong
// LONGS: k: vector path, 4 work-items
// RUN: INTS until=plan_lanes simd=avx2 options=-DT=uint
// INTS: k: vector path, 8 work-items
// RUN: CHARS until=plan_lanes simd=avx2 options=-DT=uchar
// CHARS: k: vector path, 32 work-items
kernel void k(global T *data, int rounds)
{
    T w[24];
    for (int i = 0; i < 24; i++)
        w[i] = data[get_global_id(0)] + i;
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 24; i++)
            w[i] += rotate(w[(i + 1) % 24], (T)3) ^ w[(i + 5) % 24];
    data[get_global_id(0)] = w[0];
}
