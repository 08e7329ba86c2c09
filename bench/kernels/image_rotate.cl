// Images: a rotation with bilinear filtering.
//! param W 1024 32
//! param H 768 16
//! global W H
//! local 16 16
//! image W H uniform 0 1
//! out float 4*W*H zeros
//! scalar float 0.3
//! tolerance 1e-2
__constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_rotate(__read_only image2d_t src, __global float4 *dst, float angle) {
    int x = get_global_id(0), y = get_global_id(1);
    float2 centre = 0.5f * convert_float2(get_image_dim(src)), d = (float2)(x, y) - centre;
    float c = cos(angle), s = sin(angle);
    float2 from = centre + (float2)(c * d.x - s * d.y, s * d.x + c * d.y);
    dst[y * get_global_size(0) + x] = read_imagef(src, bilinear, from);
}
