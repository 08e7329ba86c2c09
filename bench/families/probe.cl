// Looks keys up in a hash table with linear probing.
//? T uint ulong
//! global 65536
//! in uint 131072 below 4
//! out uint 65536 zeros
kernel void $KERNEL(global const uint *slots, global uint *out) {
    $T hash = ($T)get_global_id(0) * ($T)0x9e3779b97f4a7c15ul;
    uint at = hash >> 13 & 131071, probes = 0;
    while (slots[at] && probes < 64)
        at = (at + 1) & 131071, probes++;
    out[get_global_id(0)] = probes;
}
