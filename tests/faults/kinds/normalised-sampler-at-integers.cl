kernel void sum_rows(read_only image2d_t image, global int *out) {
    const sampler_t edge = (FIXED ? CLK_NORMALIZED_COORDS_FALSE : CLK_NORMALIZED_COORDS_TRUE) | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int i = get_global_id(0), sum = 0;
    for (int x = 0; i >= 40 && x < get_image_width(image); x++)
        sum += read_imagei(image, edge, (int2)(x, i - 40)).x; // FAULT
    out[i] = sum;
}
