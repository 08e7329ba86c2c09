; Loops look for a cancellation only under a timeout.
; RUN: TIMED only=polls flags=0x2
; TIMED: call void @belay.poll
; TIMED-NEXT: br label %loop
; RUN: PLAIN only=polls flags=0
; PLAIN-NOT: @belay.poll
define void @k() {
  br label %loop
loop:
  br label %loop
}
