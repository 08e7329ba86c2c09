// Work-items that roam large arrays alike run in teams, so the loop has a multiplication for each.
// RUN: TEAM until=widen
// TEAM: k: vector path, 4 work-items
// TEAM: mul i32 %{{.*}}, 12345
// TEAM-NEXT: mul i32 %{{.*}}, 12345
// Where their loops differ in length, each runs alone.
// RUN: ALONE until=plan_lanes kernel=alone
// ALONE: alone: scalar path
static uint roam(global uint *data, uint steps)
{
    uint box[4096], x = data[get_global_id(0)];
    for (int i = 0; i < 4096; i++)
        box[i] = i ^ x;
    for (uint i = 0; i < steps; i++)
        x = box[x >> 20] * 12345;
    return x;
}

kernel void k(global uint *data, uint steps)
{
    data[get_global_id(0)] = roam(data, steps);
}

kernel void alone(global uint *data)
{
    data[get_global_id(0)] = roam(data, data[get_global_id(0)]);
}
