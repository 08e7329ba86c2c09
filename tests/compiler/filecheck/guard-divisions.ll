; A division that could trap becomes an operation. One by a harmless constant is left alone.
; RUN: CHECK only=guard_divisions
; CHECK: @belay.divide.i32(i32 %a, i32 %b,
; CHECK: @belay.divide.i32(i32 %a, i32 -1,
; CHECK: sdiv i32 %a, 7
define void @k(i32 %a, i32 %b) {
  %x = urem i32 %a, %b
  %y = sdiv i32 %a, -1
  %z = sdiv i32 %a, 7
  ret void
}
