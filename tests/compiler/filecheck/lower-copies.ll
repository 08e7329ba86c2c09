; Short copies are unrolled and long ones loop. A vector's store is left alone.
; RUN: CHECK only=lower_copies
; CHECK: define
; CHECK-COUNT-2: store i32
; CHECK-NOT: call
; CHECK: phi i64
; CHECK: store i8
; CHECK-NOT: call
; CHECK: store <4 x i32>
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b, i64 8, i1 0)
  call void @llvm.memset.p1.i64(ptr addrspace(1) %a, i8 1, i64 %n, i1 0)
  store <4 x i32> zeroinitializer, ptr addrspace(1) %b
  ret void
}
