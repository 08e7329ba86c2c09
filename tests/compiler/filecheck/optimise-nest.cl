// Of a nest over a private array, only as much is unrolled as keeps the code small.
// RUN: LONG until=reassociate flags=0x2d options=-DROUNDS=200
// LONG-COUNT-128: call cc{{[0-9]+}} {{.*}}@belay.store.i32({{.*}}@object.out,
// LONG-NOT: call cc{{[0-9]+}} {{.*}}@belay.store.i32({{.*}}@object.out,
// RUN: SHORT until=reassociate flags=0x2d options=-DROUNDS=2
// SHORT-COUNT-256: call cc{{[0-9]+}} {{.*}}@belay.store.i32({{.*}}@object.out,
kernel void k(global int *out, global int *in)
{
    int kept[128];
    int count = in[0];
    for (int round = 0; round < ROUNDS; round++) {
        kept[round & 127] = in[round];
        count += round;
        for (int i = 0; i < 128; i++)
            out[count * 3 + i * in[1]] = kept[i];
    }
}
