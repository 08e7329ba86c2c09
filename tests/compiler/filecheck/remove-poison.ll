; No instruction is left that gives poison. A shift whose count is masked is left alone.
; RUN: CHECK only=remove_poison
; CHECK: load i8, ptr %flag, align 1{{$}}
; CHECK: @llvm.cttz.i32(i32 %a, i1 false)
; CHECK: [[COUNT:%.*]] = and i32 %b, 31
; CHECK-NEXT: shl i32 %a, [[COUNT]]
; CHECK-NEXT: %masked = and
; CHECK-NEXT: lshr i32 %a, %masked
; CHECK: fadd reassoc nsz arcp contract afn float
define void @k(i32 %a, i32 %b, float %f) {
  %flag = alloca i8
  %set = load i8, ptr %flag, !range !{i8 0, i8 2}, !noundef !{}
  %zeros = call i32 @llvm.cttz.i32(i32 %a, i1 true)
  %left = shl nsw i32 %a, %b
  %masked = and i32 %b, 31
  %right = lshr i32 %a, %masked
  %sum = fadd fast float %f, %f
  ret void
}
