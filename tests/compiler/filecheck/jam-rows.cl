// Rows that load the same values run together, unless an access may have a fault to report.
// RUN: PROVED until=jam_rows local=8,8,1 options=-DSIZE=64
// PROVED-COUNT-2: call cc{{[0-9]+}} void @belay.store
// RUN: CHECKED until=jam_rows local=8,8,1 options=-DSIZE=63
// CHECKED: call cc{{[0-9]+}} void @belay.store
// CHECKED-NOT: call cc{{[0-9]+}} void @belay.store
kernel void k(void)
{
    local int a[64], b[64], c[SIZE];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int i = 0; i < 8; i++)
        sum += a[8 * y + i] * b[8 * i + x];
    c[8 * y + x] = sum;
}
