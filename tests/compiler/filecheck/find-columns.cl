// The descriptor's last number but one says whether the kernel is to be run in tiles.
// RUN: TILES kernel=transpose until=emit_descriptor
// TILES: @belay-kernel = {{.*}}, i64 1, i64 0, i64 0 }
kernel void transpose(global float *out, global float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * n + x] = in[x * n + y];
}

// RUN: ROWS kernel=look_up until=emit_descriptor
// ROWS: @belay-kernel = {{.*}}, i64 0, i64 0, i64 0 }
kernel void look_up(global float *out, global int *in, global float *table, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * n + x] = table[in[y * n + x]];
}
