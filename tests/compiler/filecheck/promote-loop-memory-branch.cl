// A total that every iteration reaches stays in a register, though a branch comes before it.
// RUN: AFTER until=promote_loop_memory flags=0x2d options=-DCONTINUE=
// AFTER: @belay.load.i32(ptr {{.*}}@object.total
// AFTER: = phi i32
// AFTER-NOT: @belay.load.i32(ptr {{.*}}@object.total
// One that an iteration may skip does not: the load could be a fault that the program never makes.
// RUN: SKIPPED until=promote_loop_memory flags=0x2d options=-DCONTINUE=continue
// SKIPPED-NOT: @belay.load.i32(ptr {{.*}}@object.total
// SKIPPED: = phi i32
// SKIPPED: @belay.load.i32(ptr {{.*}}@object.total
kernel void k(global int *total, global int *data, int n)
{
    int i = 0;
    do {
        if (data[i] < 0) {
            data[i] = 0;
            CONTINUE;
        }
        *total += i;
    } while (++i < n);
}
