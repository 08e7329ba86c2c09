// Follows links through an array.
//? NODES 4096 2097152
//? STEPS 64 4+(links[id]&127)
//! global 4096
//! in uint $NODES below $NODES
//! out uint 4096 zeros
kernel void $KERNEL(global const uint *links, global uint *out) {
    uint id = get_global_id(0), at = id, sum = 0;
    for (int k = $STEPS; k > 0; k--)
        at = links[(at + k) & ($NODES - 1)], sum += at;
    out[id] = sum;
}
