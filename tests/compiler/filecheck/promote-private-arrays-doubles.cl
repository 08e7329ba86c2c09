// Totals that were cleared as integers stay doubles, and are not cut into words.
// RUN: TOTALS until=plan_lanes
// TOTALS-NOT: lshr i64
// TOTALS-COUNT-3: phi double
// TOTALS-NOT: lshr i64
kernel void k(global double *rows, int count)
{
    double totals[3] = {0};
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            totals[c] += rows[3 * i + c];
    rows[get_global_id(0)] = totals[0] * totals[1] * totals[2];
}
