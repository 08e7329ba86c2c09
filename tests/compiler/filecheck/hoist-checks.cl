// A long walk along a work-item's own row gets a copy that runs lane by lane, without its check.
// RUN: ROW until=hoist_checks options=-DAT=x*n+i
// ROW: tests:
// ROW: call cc{{[0-9]+}} i64 @belay.field
// ROW: %iterations = phi i64
// ROW: call cc{{[0-9]+}} i32 @belay.load.i32({{.*}}, i32 {{[0-9]*[13579]}}, i64 1)
// ROW: call cc{{[0-9]+}} i1 @belay.alone
// LLVM vectorises that copy along the loop.
// RUN: ALONG options=-DAT=x*n+i
// ALONG: @llvm.vector.reduce.add
// Lanes that lie side by side stay a vector.
// RUN: COLUMN until=hoist_checks options=-DAT=i*n+x
// COLUMN-NOT: belay.alone
// COLUMN-NOT: tests:
// On the scalar path, checks are hoisted and there is nothing to mark.
// RUN: SCALAR until=hoist_checks simd=off options=-DAT=x*n+i
// SCALAR: tests:
// SCALAR-NOT: belay.alone
kernel void k(global int *out, global int *in, int n)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[AT];
    out[x] = sum;
}
