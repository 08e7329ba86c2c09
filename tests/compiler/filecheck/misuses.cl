// A kernel that cannot commit a misuse gets no code for one. The kinds are the four of misuse.h, and
// the format is CL_R with CL_UNORM_INT8.
// RUN: RIGHT misuses=7680 fact=2,279974098 local=32,1,1 write_only=2 until=hoist_misuses
// RIGHT: define {{.*}} @k(
// RIGHT-NOT: call {{.*}}@belay.m
// RIGHT: ret void
kernel void k(global const float *in, global float4 *out, read_only image2d_t image)
{
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    local float tile[2][32];
    int i = get_local_id(0);
    event_t events[2] = {async_work_group_copy(tile[0], in, 32, 0),
                         async_work_group_copy(tile[1], in + 32, 32, 0)};
    wait_group_events(2, events);
    out[i].y = tile[0][i] + tile[1][i] + read_imagef(image, edge, (float2)(i)).x;
}

// The reads of a write-only buffer are reported once, ahead of their loop.
// RUN: SUMS kernel=sums misuses=7680 write_only=2 until=hoist_misuses
// SUMS: define {{.*}} @sums(
// SUMS-NOT: phi
// SUMS: call {{.*}}@belay.misuse
// SUMS-NOT: call {{.*}}@belay.misuse
// SUMS: phi
// SUMS-NOT: call {{.*}}@belay.misuse
// SUMS: ret void
kernel void sums(global const float *in, global float *out, int count)
{
    int k = 0;
    do
        out[k] += in[k] * out[k + 1];
    while (++k < count);
}
