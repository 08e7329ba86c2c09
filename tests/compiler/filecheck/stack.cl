// Rows that load the same values run together, unless an access may have a fault to report.
// RUN: PROVED until=stack local=8,8,1 options=-DSIZE=64
// PROVED-COUNT-2: call void @belay.store
// RUN: CHECKED until=stack local=8,8,1 options=-DSIZE=63
// CHECKED: call void @belay.store
// CHECKED-NOT: call void @belay.store
kernel void k(void)
{
    local int a[64], b[64], c[SIZE];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int i = 0; i < 8; i++)
        sum += a[8 * y + i] * b[8 * i + x];
    c[8 * y + x] = sum;
}
