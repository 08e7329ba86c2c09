int fetch(read_only image2d_t image, sampler_t smooth, int2 at) {
    int type = get_image_channel_data_type(image);
    if (type == CLK_SIGNED_INT32) return read_imagei(image, at).x;
    if (type == CLK_UNSIGNED_INT32) return read_imageui(image, smooth, at).x;
    return read_imagef(image, smooth, convert_float2(at) / 8).x;
}

kernel void add(read_only image2d_t one, read_only image2d_t other, write_only image2d_t cleared, sampler_t smooth, global int *out, int clears) {
    int i = get_global_id(0);
    int2 at = (int2)(i % 8, i / 8);
    if (clears)
        write_imagei(cleared, at, 0);
    else
        out[i] = fetch(one, smooth, at) + fetch(other, smooth, at);
}
