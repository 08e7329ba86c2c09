; A look-up in a constant table is answered, unless it is out of bounds.
; RUN: CHECK only=bind_objects,insert_checks,fold_operations
; CHECK: define
; CHECK-NOT: @belay.load
; CHECK: load i32, {{.*}} @table
; CHECK: @belay.load.i32(ptr @object.table, i64 8,
@table = internal addrspace(2) constant [2 x i32] [i32 1, i32 2]
define void @k() {
  %good = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @table, i64 1)
  %bad = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @table, i64 2)
  ret void
}
