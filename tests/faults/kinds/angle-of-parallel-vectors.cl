float angle(float2 a, float2 b) {
    float cosine = dot(a, b) * (1 / length(a)) * (1 / length(b));
    return acos(FIXED ? clamp(cosine, -1.0f, 1.0f) : cosine); // FAULT
}

kernel void angles(global int *data) {
    float2 v = (float2)(1, data[get_global_id(0)]);
    data[get_global_id(0)] = as_int(degrees(angle(v, 3 * v)));
}
