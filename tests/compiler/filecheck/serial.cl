// A long walk along a work-item's own row gets a copy that runs lane by lane, without its check.
// RUN: ROW until=serial options=-DAT=x*n+i
// ROW: tests:
// ROW: call i64 @belay.field
// ROW: %passes = phi i64
// ROW: call i32 @belay.load.i32({{.*}}, i32 {{[0-9]*[13579]}}, i64 1)
// ROW: call i1 @belay.alone
// LLVM vectorises that copy along the loop.
// RUN: ALONG options=-DAT=x*n+i
// ALONG: @llvm.vector.reduce.add
// Lanes that lie side by side stay a vector.
// RUN: COLUMN until=serial options=-DAT=i*n+x
// COLUMN-NOT: belay.alone
// COLUMN-NOT: tests:
// On the scalar path, checks are hoisted and there is nothing to mark.
// RUN: SCALAR until=serial simd=off options=-DAT=x*n+i
// SCALAR: tests:
// SCALAR-NOT: belay.alone
kernel void k(global int *out, global int *in, int n)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[AT];
    out[x] = sum;
}
