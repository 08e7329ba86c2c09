; A handle follows its pointer through a select. Only a loaded pointer is looked up.
; RUN: CHECK only=bind_objects,insert_checks flags=0x21
; CHECK: define
; CHECK: [[EITHER:%.*]] = select i1 %c, ptr @object.a, ptr @object.b
; CHECK-NOT: @belay.find
; CHECK: @belay.load.i64(ptr [[EITHER]],
; CHECK: [[FOUND:%.*]] = call cc{{[0-9]+}} ptr @belay.find
; CHECK: @belay.store.i32(ptr [[FOUND]],
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %n) {
  %c = icmp eq i32 %n, 0
  %either = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
  %p = load ptr addrspace(1), ptr addrspace(1) %either
  store i32 1, ptr addrspace(1) %p
  ret void
}
