; Loops look for a cancellation only under a timeout.
; RUN: TIMED only=insert_polls flags=0x2
; TIMED: call cc{{[0-9]+}} void @belay.poll
; TIMED-NEXT: br label %loop
; RUN: PLAIN only=insert_polls flags=0
; PLAIN-NOT: @belay.poll
define void @k() {
  br label %loop
loop:
  br label %loop
}
