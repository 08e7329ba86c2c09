// An atomic's watch tells what the program asked for: 16 reads, 64 acquires, 128 releases. A relaxed
// one in a kernel without fences tells nothing.
// RUN: RELEASE until=instrument_races flags=0x6d options=-cl-std=CL3.0 kernel=releasing
// RELEASE-NOT: call cc{{[0-9]+}} {{.*}} @belay.enter
// RELEASE: @belay.watch.i32({{.*}}, i32 144)
// RELEASE-NEXT: @belay.atomic.i32(
// RELEASE-NOT: call cc{{[0-9]+}} {{.*}} @belay.leave
// RUN: RELAXED until=instrument_races flags=0x6d options=-cl-std=CL3.0 kernel=relaxed
// RELAXED: @belay.watch.i1({{.*}}, i1 false)
// RELAXED-NEXT: @belay.atomic.i32(
kernel void releasing(global atomic_int *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_release);
}

kernel void relaxed(global atomic_int *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}
