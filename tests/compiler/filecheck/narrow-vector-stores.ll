; Setting one component stores only that. Copying to another place is left alone.
; RUN: CHECK only=narrow_vector_stores
; CHECK: define
; CHECK-NOT: load
; CHECK: store i32 7
; CHECK: load <4 x i32>
; CHECK: store <4 x i32>
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %old = load <4 x i32>, ptr addrspace(1) %a
  %new = insertelement <4 x i32> %old, i32 7, i32 1
  store <4 x i32> %new, ptr addrspace(1) %a
  %from = load <4 x i32>, ptr addrspace(1) %a
  %to = insertelement <4 x i32> %from, i32 8, i32 2
  store <4 x i32> %to, ptr addrspace(1) %b
  ret void
}
