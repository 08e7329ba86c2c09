// A prime number of work-items, no local size, and two-dimensional indices from a flat id.
//! param N 4000037 1009
//! global N
//! in float N uniform -1 1
//! out float N zeros
//! scalar int 1999
//! scalar int N
__kernel void awkward_grid(__global const float *src, __global float *dst, int width, int n) {
    int i = get_global_id(0), x = i % width, y = i / width;
    float left = x > 0 ? src[y * width + x - 1] : 0.0f;
    float above = y > 0 ? src[(y - 1) * width + x] : 0.0f;
    dst[i] = src[i] + 0.25f * (left + above) + src[(i + 1) % n];
}
