// Alpha blending of two pictures of four-byte pixels.
//! param N 4194304 1024
//! global N
//! local 128
//! in uchar 4*N below 256
//! in uchar 4*N below 256
//! out uchar 4*N zeros
__kernel void blend_rgba(__global const uchar4 *front, __global const uchar4 *back,
                         __global uchar4 *dst) {
    size_t i = get_global_id(0);
    uint4 a = convert_uint4(front[i]), b = convert_uint4(back[i]);
    uint4 mixed = (a * a.w + b * (255 - a.w) + 127) / 255;
    mixed.w = max(a.w, b.w);
    dst[i] = convert_uchar4(mixed);
}
