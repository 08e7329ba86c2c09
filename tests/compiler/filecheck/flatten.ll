; Calls are inlined and promises dropped. A load past the end of a constant is left alone.
; RUN: CHECK until=flatten
; CHECK-NOT: @twice
; CHECK: define {{.*}} @k
; CHECK-NOT: call
; CHECK-NOT: nsw
; CHECK: load i32, {{.*}} @table
; CHECK-NOT: inbounds i32
; CHECK: store
@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]
declare void @llvm.assume(i1)
define i32 @twice(i32 %x) noinline {
  %y = add nsw i32 %x, %x
  ret i32 %y
}
define void @k(ptr addrspace(1) %out, i32 %n) {
  %small = icmp ult i32 %n, 4
  call void @llvm.assume(i1 %small)
  %i = call i32 @twice(i32 %n)
  %v = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @table, i64 2)
  %p = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %i
  store i32 %v, ptr addrspace(1) %p
  ret void
}
