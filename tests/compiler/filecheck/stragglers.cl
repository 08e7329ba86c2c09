// Where a pass costs a vector much, its last few lanes go on alone. A cheap loop is left alone.
// RUN: COSTLY until=hoist_checks options=-DTEST=x%d
// COSTLY-DAG: call cc{{[0-9]+}} i1 @belay.few
// COSTLY-DAG: call cc{{[0-9]+}} i1 @belay.alone
// RUN: CHEAP until=hoist_checks simd=sse local=4,1,1 options=-DTEST=x&d
// CHEAP-NOT: belay.few
kernel void k(global uint *out)
{
    uint x = out[get_global_id(0)], d = 2;
    while (TEST)
        d++;
    out[get_global_id(0)] = d;
}
