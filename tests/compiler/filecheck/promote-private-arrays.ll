; An array with constant indices becomes values. One with a variable index is left alone.
; RUN: CHECK only=bind_objects,insert_checks,promote_private_arrays flags=0x21
; CHECK: define
; CHECK-NOT: @object.fixed
; CHECK: @belay.store.i32(ptr @object.indexed, {{.*}}, i32 5)
define void @k(i64 %n) {
  %fixed = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  store i32 5, ptr %fixed
  %v = load i32, ptr %fixed
  %p = getelementptr i32, ptr %indexed, i64 %n
  store i32 %v, ptr %p
  ret void
}
