// Atomic additions to a few places or many.
//? PLACES 1 65536
//? SPACE,TARGET local,own global,out
//! global 131072
//! local 64
//! in uint 131072 below $PLACES
//! inout uint 65536 zeros
kernel void $KERNEL(global const uint *in, global uint *out) {
    local uint own[64];
    $SPACE uint *counts = $TARGET;
    own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(counts + (in[get_global_id(0)] & (sizeof $TARGET == 256 ? 63 : 65535)));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own[get_local_id(0)])
        atomic_add(out + get_group_id(0), own[get_local_id(0)]);
}
