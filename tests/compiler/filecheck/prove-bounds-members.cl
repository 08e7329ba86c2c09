// The last member of the last struct is within the array: the flags of its load are odd.
// RUN: WITHIN until=prove_bounds options=-DCOUNT=64
// WITHIN: [[AT:%[^ ]+]] = or disjoint i64 {{.*}}, 12
// WITHIN: @belay.load.float(ptr {{.*}}@object.atoms, i64 [[AT]], {{.*}}, i32 197123, i64 1)
// RUN: PAST until=prove_bounds options=-DCOUNT=65
// PAST: [[AT:%[^ ]+]] = or disjoint i64 {{.*}}, 12
// PAST: @belay.load.float(ptr {{.*}}@object.atoms, i64 [[AT]], {{.*}}, i32 197122, i64 1)
kernel void k(global float *data)
{
    local struct {
        float x, y, z, charge;
    } atoms[64];
    size_t id = get_global_id(0);
    ((local float *)atoms)[get_local_id(0)] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
#pragma nounroll
    for (int i = 0; i < COUNT; i++)
        sum += atoms[i].x * exp(atoms[i].y) + atoms[i].charge;
    data[id] = sum;
}
