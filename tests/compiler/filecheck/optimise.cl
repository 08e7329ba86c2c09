// Unrolling does away with a private array, but not with a read whose value goes unused.
// RUN: CHECK until=reassociate flags=0x2d
// CHECK: define
// CHECK-NOT: @object.squares
// CHECK: @belay.load.i32({{.*}}@object.in,
// CHECK: @belay.store.i32({{.*}}@object.out, {{.*}}, i32 49)
kernel void k(global int *out, global int *in)
{
    int squares[8];
    for (int i = 0; i < 8; i++)
        squares[i] = i * i;
    for (int i = 0; i < 1; i++)
        squares[i] = in[100];
    *out = squares[7];
}
