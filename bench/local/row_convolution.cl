// The row half of a separable filter of 17 taps. Each work-item makes four results from a strip in
// local memory, in loops that are unrolled.
//! param W 2048 128
//! param H 1024 4
//! global W/4 H
//! local 16 4
//! in float W*H uniform 0 1
//! out float W*H zeros
//! in float 17 uniform 0 1
//! scalar int W
#define RADIUS 8
#define ACROSS 16
#define DOWN 4
#define RESULTS 4

__kernel __attribute__((reqd_work_group_size(ACROSS, DOWN, 1))) void
row_convolution(__global const float *src, __global float *dst, __constant float *taps, int width) {
    __local float strip[DOWN][(RESULTS + 2) * ACROSS];
    int x = get_local_id(0), y = get_local_id(1);
    int first = (get_group_id(0) * RESULTS - 1) * ACROSS + x;
    src += get_global_id(1) * width + first;
    dst += get_global_id(1) * width + first;
#pragma unroll
    for (int i = 0; i < RESULTS + 2; i++) {
        int column = first + i * ACROSS;
        strip[y][x + i * ACROSS] = column >= 0 && column < width ? src[i * ACROSS] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 1; i <= RESULTS; i++) {
        float sum = 0;
#pragma unroll
        for (int j = -RADIUS; j <= RADIUS; j++)
            sum += taps[RADIUS - j] * strip[y][x + i * ACROSS + j];
        dst[i * ACROSS] = sum;
    }
}
