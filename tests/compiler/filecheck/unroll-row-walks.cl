// A loop along each work-item's own row is unrolled. One down a column is left alone.
// RUN: ROW until=unroll_row_walks options=-DAT=x*n+i
// ROW-COUNT-4: call cc{{[0-9]+}} i32 @belay.load
// RUN: COLUMN until=unroll_row_walks options=-DAT=i*n+x
// COLUMN: call cc{{[0-9]+}} i32 @belay.load
// COLUMN-NOT: call cc{{[0-9]+}} i32 @belay.load
kernel void k(global int *out, global int *in, int n)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[AT];
    out[x] = sum;
}
