// A loop down a column fetches four passes ahead: four rows of n floats.
// RUN: COLUMN until=widen options=-DAT=i*n+x
// COLUMN: [[ROW:%[0-9]+]] = mul i64 1, %
// COLUMN-NEXT: [[BYTES:%[0-9]+]] = mul i64 [[ROW]], 4
// COLUMN-NEXT: [[AHEAD:%[0-9]+]] = mul i64 [[BYTES]], 4
// COLUMN-NEXT: getelementptr i8, ptr %{{[0-9]+}}, i64 [[AHEAD]]
// COLUMN: call void @llvm.prefetch
// In a large buffer it fetches the next vector's part of the row.
// RUN: SWEPT until=widen simd=avx2 fact=1,2 options=-DAT=i*n+x
// SWEPT: getelementptr i8, ptr %{{[0-9]+}}, i64 128
// SWEPT: call void @llvm.prefetch
// The CPU foresees short steps for itself.
// RUN: NEAR until=widen options=-DAT=i+x
// NEAR-NOT: llvm.prefetch
// Ragged rows, which run lane by lane, fetch for the rows after them.
// RUN: RAGGED until=widen options=-DRAGGED
// RAGGED: lane{{[0-9]*}}:
// RAGGED: add i64 %{{[0-9]+}}, 1024
// RAGGED: call void @llvm.prefetch
#ifndef RAGGED
#define END n
#else
#define END columns[x + 1]
#define AT columns[columns[x] + i]
#endif
kernel void k(global float *out, global float *in, global int *columns, int n)
{
    int x = get_global_id(0);
    float sum = 0;
    for (int i = 0, end = END; i < end; i++)
        sum += in[AT];
    out[x] = sum;
}

// The loads of a large buffer also fetch ahead once their loop is unrolled, unless they are few.
// RUN: UNROLLED kernel=unrolled until=widen fact=1,2 options=-DAT=16
// UNROLLED-COUNT-16: call void @llvm.prefetch
// RUN: FEW kernel=unrolled until=widen fact=1,2 options=-DAT=2
// FEW-NOT: llvm.prefetch
#ifndef RAGGED
kernel void unrolled(global float *out, global float *in, int n, int i)
{
    int x = get_global_id(0);
    float sum = 0;
    for (int row = 0; row < AT; row++)
        sum += in[row * n + x];
    out[x] = sum;
}
#endif
