; A repeated load is merged, unless a store that may overlap comes between.
; RUN: APART only=bind_objects,insert_checks,eliminate_redundant_loads flags=0x21
; APART: call cc{{[0-9]+}} i32 @belay.load
; APART-NOT: call cc{{[0-9]+}} i32 @belay.load
; RUN: OVERLAPPING only=bind_objects,insert_checks,eliminate_redundant_loads flags=0x1
; OVERLAPPING-COUNT-2: call cc{{[0-9]+}} i32 @belay.load
define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %first = load i32, ptr addrspace(1) %in
  store i32 0, ptr addrspace(1) %out
  %again = load i32, ptr addrspace(1) %in
  store i32 %again, ptr addrspace(1) %out
  ret void
}
