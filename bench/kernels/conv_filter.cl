// A convolution of any radius, with weights in constant memory and clamped edges.
//! param W 1280 48
//! param H 720 16
//! global W H
//! local 8 8
//! in float W*H uniform -1 1
//! out float W*H zeros
//! in float 49 uniform -1 1
//! scalar int 3
__kernel void conv_filter(__global const float *src, __global float *dst, __constant float *weights,
                          int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1), tap = 0;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += weights[tap++] *
                   src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    dst[y * width + x] = sum;
}
