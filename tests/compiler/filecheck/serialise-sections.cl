// A section holds a lock from its first try to its release, and leaves the work before it alone.
// RUN: LOCK until=serialise_sections options=-DWAIT=while(atomic_xchg(flag,1));
// LOCK: @llvm.fma
// LOCK: @belay.atomic
// LOCK: @belay.atomic
// LOCK: @belay.atomic
// LOCK: section_end:
// LOCK-NEXT: @belay.alone{{.*}}(i1 false)
// RUN: NONE until=serialise_sections options=-DWAIT=atomic_inc(flag);
// NONE-NOT: section_end
kernel void k(global int *flag, global float *data, int steps)
{
    float x = data[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        x = x * x + 0.1f;
    if (x < 0 && atomic_xchg(flag, 1)) {
        WAIT
    }
    atomic_xchg(flag, 0);
}
