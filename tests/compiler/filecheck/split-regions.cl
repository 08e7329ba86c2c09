// A barrier cuts the kernel in two. A loaded value is kept across it; an index is computed again.
// RUN: CHECK until=split_regions local=64,1,1 options=-DWAIT=barrier(1)
// CHECK: @object.slot = external
// CHECK-NOT: @object.slot{{.*}} = external
// CHECK-NOT: call cc{{[0-9]+}} void @belay.barrier
// CHECK-COUNT-2: call cc{{[0-9]+}} void @belay.continue
// RUN: WHOLE until=split_regions local=64,1,1 options=-DWAIT=
// WHOLE-NOT: {{slot|belay.continue}}
kernel void k(global int *cells)
{
    int i = get_global_id(0), kept = cells[i];
    WAIT;
    cells[i ^ 1] = kept;
}
