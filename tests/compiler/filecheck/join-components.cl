// Arithmetic that treats each component alike becomes one instruction. Any other does not.
// RUN: ALIKE until=join_components
// ALIKE: define
// ALIKE-NOT: fmul float
// ALIKE: fmul <4 x float>
// ALIKE-NOT: fmul float
// RUN: UNLIKE until=join_components kernel=unlike
// UNLIKE: define
// UNLIKE-NOT: <2 x float> %{{.*}}, %
// UNLIKE: fmul float
kernel void k(global float4 *data, float by)
{
    float4 old = data[get_global_id(0)], scaled;
    scaled.x = old.w * by, scaled.y = old.z * by, scaled.z = old.y * by, scaled.w = old.x * by;
    data[get_global_id(0)] = scaled;
}

kernel void unlike(global float2 *data, float by)
{
    float2 old = data[get_global_id(0)];
    data[get_global_id(0)] = (float2)(old.x * by, old.y + by);
}
