// On the scalar path watches and suspicions become calls of the host here. Accesses are left for the
// next pass. On the vector path the vectoriser has made one call for all lanes.
// RUN: BEFORE until=lay_out_memory flags=0xed simd=off
// BEFORE: call cc{{[0-9]+}} void @belay.watch
// BEFORE: call cc{{[0-9]+}} void @belay.suspect
// RUN: SCALAR until=lower_shadow flags=0xed simd=off
// SCALAR-NOT: call cc{{[0-9]+}} void @belay.{{watch|suspect}}
// SCALAR: tainted:
// SCALAR: call void @belay_ask_host(
// SCALAR-NOT: call cc{{[0-9]+}} void @belay.{{watch|suspect}}
// SCALAR: call cc{{[0-9]+}} void @belay.store
// SCALAR-NOT: call cc{{[0-9]+}} void @belay.{{watch|suspect}}
// RUN: VECTOR until=widen flags=0xed
// VECTOR-NOT: call cc{{[0-9]+}} void @belay.{{watch|suspect}}
// VECTOR: store <{{[0-9]+}} x i64>
// VECTOR-NOT: call cc{{[0-9]+}} void @belay.{{watch|suspect}}
kernel void k(global int *data)
{
    data[get_global_id(0)] += 1;
}
