// What the variant promises becomes a constant; otherwise it stays a query.
// RUN: KNOWN until=bind_objects local=24,1,1
// KNOWN: @object.any
// KNOWN: @belay.arg.i32
// KNOWN-NOT: call cc{{[0-9]+}} {{.*}} @belay.query
// KNOWN: store i64 24
// RUN: OPEN until=bind_objects flags=0x25
// OPEN: call cc{{[0-9]+}} {{.*}} @belay.query
kernel void k(global ulong *out, int n)
{
    out[n] = get_local_size(0);
}
