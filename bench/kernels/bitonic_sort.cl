// Each group sorts 1024 keys in local memory with a bitonic network.
//! param N 1048576 2048
//! global N/2
//! local 512
//! in uint N below 4294967296
//! out uint N zeros
#define KEYS 1024

__kernel void bitonic_sort(__global const uint *src, __global uint *dst) {
    __local uint keys[KEYS];
    uint lid = get_local_id(0), base = get_group_id(0) * KEYS;
    keys[lid] = src[base + lid];
    keys[lid + KEYS / 2] = src[base + lid + KEYS / 2];
    for (uint size = 2; size <= KEYS; size <<= 1) {
        bool is_falling = (lid & (size / 2)) != 0;
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * lid - (lid & (stride - 1));
            uint a = keys[low], b = keys[low + stride];
            if ((a > b) != is_falling) {
                keys[low] = b;
                keys[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[base + lid] = keys[lid];
    dst[base + lid + KEYS / 2] = keys[lid + KEYS / 2];
}
