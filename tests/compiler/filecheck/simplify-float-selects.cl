// A running maximum that starts as a number stays one, so a comparison can choose.
// RUN: NUMBER until=simplify_float_selects options=-DSTART=0
// NUMBER-NOT: call float @llvm.maxnum
// NUMBER: fcmp ogt
// RUN: UNKNOWN until=simplify_float_selects options=-DSTART=in[0]
// UNKNOWN: call float @llvm.maxnum
// The branch on the second condition becomes a select.
// UNKNOWN: [[LESS:%[a-z0-9.]+]] = fcmp olt
// UNKNOWN-NEXT: select i1 [[LESS]], i32
kernel void k(global float *out, global float *in, int n)
{
    float best = START;
    for (int i = 0; i < n; i++)
        best = fmax(best, in[i]);
    int at = get_global_id(0);
    if (at < n && in[at] < best)
        at = n;
    out[at] = best;
}
