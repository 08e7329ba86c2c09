// Pointers from the same place in each lane's array are tested for being a row.
// RUN: SAME until=widen local=8,1,1 options=-DAT=n
// SAME: sub <8 x i64> %{{[0-9]+}}, <i64 0, i64 4, i64 8,
// SAME: load <8 x float>
// RUN: OWN until=widen local=8,1,1 options=-DAT=x%n
// OWN-NOT: sub <8 x i64> %{{[0-9]+}}, <i64 0, i64 4, i64 8,
kernel void k(global float *out, global const float *in, int n)
{
    int x = get_global_id(0);
    global const float *rows[32];
    for (int i = 0; i <= n; i++)
        rows[i] = in + i * n;
    out[x] = rows[AT][x];
}
