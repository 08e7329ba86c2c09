// What the variant promises becomes a constant; otherwise it stays a query.
// RUN: KNOWN until=bind local=24,1,1
// KNOWN: @object.any
// KNOWN: @belay.arg.i32
// KNOWN-NOT: call {{.*}} @belay.query
// KNOWN: store i64 24
// RUN: OPEN until=bind flags=0x25
// OPEN: call {{.*}} @belay.query
kernel void k(global ulong *out, int n)
{
    out[n] = get_local_size(0);
}
