// Transposes through a tile of local memory.
//? T uchar float double float4
//! global 512 512
//! local 16 16
//! in $T 262144 any
//! out $T 262144 zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    local $T tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 512 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 16 + y) * 512 + get_group_id(1) * 16 + x] = tile[x][y];
}
