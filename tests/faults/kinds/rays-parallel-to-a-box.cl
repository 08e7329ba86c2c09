kernel void trace(global int *data) {
    float3 from = (float3)(-3, data[get_global_id(0)] / 8.0f, 0), inverse = 1 / (float3)(1, 0, from.z);
    float3 low = (-1 - from) * inverse, high = (1 - from) * inverse;
    float3 near = fmin(low, high), far = fmax(low, high);
    float enter = fmax(near.x, fmax(near.y, near.z)), leave = fmin(far.x, fmin(far.y, far.z));
    data[get_global_id(0)] = as_int(enter <= leave ? enter : INFINITY);
}
