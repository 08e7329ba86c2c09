// Sorts each group's keys by their low byte, a bit at a time: a scan in local memory says where each
// key goes, so the data chooses the places.
//! param N 1048576 512
//! global N
//! local 256
//! inout uint N below 4294967296
//! scratch 256*4
//! scratch 512*4
static uint count_up_to(__local uint *counts, uint own) {
    uint lane = get_local_id(0), at = lane + get_local_size(0);
    counts[lane] = 0;
    counts[at] = own;
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        own += counts[at - reach];
        barrier(CLK_LOCAL_MEM_FENCE);
        counts[at] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return own;
}

__kernel void radix_split(__global uint *keys, __local uint *moved, __local uint *counts) {
    uint lane = get_local_id(0), key = keys[get_global_id(0)];
    for (uint bit = 0; bit < 8; bit++) {
        uint is_clear = ~key >> bit & 1, clear_so_far = count_up_to(counts, is_clear);
        uint all_clear = counts[2 * get_local_size(0) - 1];
        moved[is_clear ? clear_so_far - 1 : all_clear + lane - clear_so_far] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = moved[lane];
    }
    keys[get_global_id(0)] = key;
}
