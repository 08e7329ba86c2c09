; Arrays become values, also behind a pointer in a struct. One that is overrun is left alone.
; RUN: CHECK only=split_private
; CHECK: define
; CHECK-NOT: alloca
; CHECK: %overrun = alloca
; CHECK-NOT: alloca
; CHECK: store i32 9
; CHECK: store i32 5, ptr addrspace(1) %out
define void @k(ptr addrspace(1) %out) {
  %fine = alloca [2 x i32]
  %overrun = alloca [2 x i32]
  %holder = alloca {ptr, ptr}
  %second = getelementptr ptr, ptr %holder, i64 1
  store ptr %fine, ptr %holder
  store ptr %overrun, ptr %second
  %p = load ptr, ptr %holder
  %q = load ptr, ptr %second
  %past = getelementptr i32, ptr %q, i64 2
  store i32 9, ptr %past
  store i32 5, ptr %p
  %v = load i32, ptr %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
