// Edge detection on 8-bit pixels, with a border that is left alone.
//! param W 3840 64
//! param H 2160 32
//! global W H
//! local 16 16
//! in uchar W*H below 256
//! out uchar W*H zeros
//! scalar int W
//! scalar int H
__kernel void sobel_bytes(__global const uchar *src, __global uchar *dst, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    __global const uchar *p = src + y * width + x;
    int across = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int down = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] -
               p[1 - width];
    dst[y * width + x] = convert_uchar_sat(abs(across) + abs(down));
}
