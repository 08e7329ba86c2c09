// Vectors that are only moved and added stay as they lie in memory, and the quick way has no
// shuffle. An array of them that was cleared keeps one value for each element.
// RUN: WHOLE until=clean_up simd=avx2
// WHOLE: k: vector path, {{.*}} with their vectors whole
// WHOLE: phi <[[N:[0-9]+]] x i8>
// WHOLE: quick{{[0-9]*}}:
// WHOLE-NOT: shufflevector
// WHOLE: load <[[N]] x i8>
// RUN: CLEARED until=plan_lanes kernel=cleared simd=avx2
// CLEARED: cleared: vector path, {{.*}} with their vectors whole
// CLEARED-NOT: phi float
// CLEARED: phi <8 x float>
// Work on single components suits split vectors.
// RUN: SPLIT until=plan_lanes kernel=mixes simd=avx2
// SPLIT: mixes: vector path, {{.*}} along dimension 0{{$}}
kernel void k(global const uchar16 *in, global uchar16 *out, int rows)
{
    uchar16 sum = 0;
    for (int row = 0; row < rows; row++)
        sum += in[row * get_global_size(0) + get_global_id(0)];
    out[get_global_id(0)] = sum;
}

kernel void cleared(global const float8 *in, global float8 *out, int rows)
{
    float8 sums[2] = {0};
    for (int row = 0; row < rows; row++)
        for (int half_row = 0; half_row < 2; half_row++)
            sums[half_row] += in[(2 * row + half_row) * get_global_size(0) + get_global_id(0)];
    out[get_global_id(0)] = sums[0] * sums[1];
}

kernel void mixes(global float4 *points, int steps)
{
    float4 point = points[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        point = point.yzwx * rsqrt(dot(point, point)) + point.x * point.w;
    points[get_global_id(0)] = point;
}
