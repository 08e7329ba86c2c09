// A loop along each work-item's own row is unrolled. One down a column is left alone.
// RUN: ROW until=unroll options=-DAT=x*n+i
// ROW-COUNT-4: call i32 @belay.load
// RUN: COLUMN until=unroll options=-DAT=i*n+x
// COLUMN: call i32 @belay.load
// COLUMN-NOT: call i32 @belay.load
kernel void k(global int *out, global int *in, int n)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[AT];
    out[x] = sum;
}
