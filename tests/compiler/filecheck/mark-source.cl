// A variable starts unset, unless a constant initialises it whole. The programmer's operators are
// marked, and so are calls whose order or scope would be lost. Without the costly checks nothing is.
// RUN: MARKED until=mark_source flags=0xcd options=-cl-std=CL3.0
// MARKED-LABEL: define {{.*}} @__clang_ocl_kern_imp_k(
// MARKED: [[UNSET:%.*]] = call cc{{[0-9]+}} i32 @belay.unset.i32(
// MARKED-NEXT: store i32 [[UNSET]], ptr %sum,
// MARKED-NOT: @belay.unset
// MARKED: = add {{.*}} !belay.source
// MARKED: @belay.enter.i32(i32 0, i32 160)
// MARKED-NEXT: atomic_store_explicit
// MARKED-NEXT: @belay.leave.i32(i32 0)
// MARKED-NOT: call cc{{[0-9]+}} {{.*}} @belay.enter
// RUN: PLAIN until=mark_source options=-cl-std=CL3.0
// PLAIN-NOT: belay.{{unset|source|enter}}
kernel void k(global atomic_int *out)
{
    int table[4] = {1, 2, 4, 8};
    int sum;
    atomic_store_explicit(out, sum + table[1], memory_order_release, memory_scope_work_group);
    atomic_store(out, 0);
}
