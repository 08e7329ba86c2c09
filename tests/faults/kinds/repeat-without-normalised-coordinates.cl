constant sampler_t around = (FIXED ? CLK_NORMALIZED_COORDS_TRUE : CLK_NORMALIZED_COORDS_FALSE) | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void tile(read_only image2d_t pattern, global int *out) {
    int i = get_global_id(0);
    float2 at = (float2)((FIXED ? i : i % 8) + 0.5f, 0.5f) / (FIXED ? 8 : 1);
    out[i] = read_imagei(pattern, around, at).x; // FAULT
}
