; Nothing stays undefined, but for the filling of a vector.
; RUN: CHECK only=define_undef
; CHECK: store i32 0
; CHECK: freeze i32 %whole
; CHECK: insertelement <2 x float> poison
; CHECK: insertelement <2 x float> zeroinitializer
; CHECK: ret void
define void @k(ptr addrspace(1) %out, float %f) {
  store i32 undef, ptr addrspace(1) %out
  %whole = fptosi float %f to i32
  store i32 %whole, ptr addrspace(1) %out
  %pair = insertelement <2 x float> poison, float %f, i32 0
  %unset = insertelement <2 x float> undef, float %f, i32 0
  unreachable
}
