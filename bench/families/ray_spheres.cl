// The nearest sphere on each ray, and a few bounces, in vectors of three.
//! global 128 128
//! tolerance 2e-2
//! in float4 32 any
//! out float 16384 zeros
kernel void $KERNEL(constant float4 *spheres, global float *out) {
    float3 from = (float3)(get_global_id(0) / 128.0f, get_global_id(1) / 128.0f, -1), way = (float3)(0, 0, 1);
    float light = 0;
    for (int bounce = 0; bounce < 3; bounce++) {
        float nearest = 99;
        int hit = -1;
        for (int k = 0; k < 32; k++) {
            float3 to = spheres[k].xyz - from;
            float along = dot(to, way), slack = 0.01f - dot(to, to) + along * along;
            if (slack > 0 && along > 0.11f && along - sqrt(slack) < nearest)
                nearest = along - sqrt(slack), hit = k;
        }
        if (hit < 0)
            break;
        from += nearest * way;
        float3 normal = normalize(from - spheres[hit].xyz);
        way -= 2 * dot(way, normal) * normal;
        light += spheres[hit].w;
    }
    out[get_global_id(1) * 128 + get_global_id(0)] = light;
}
