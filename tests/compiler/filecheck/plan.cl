// Lanes lie along the dimension in which memory is contiguous. A lock stays on the scalar path.
// RUN: COLUMNS until=plan
// COLUMNS: k: vector path, {{.*}} along dimension 1
// RUN: LOCK until=plan kernel=lock
// LOCK: lock: scalar path, because {{.*}} lock
kernel void k(global int *cells, int width)
{
    cells[get_global_id(0) * width + get_global_id(1)]++;
}

kernel void lock(global int *flag)
{
    while (atomic_xchg(flag, 1))
        ;
    atomic_xchg(flag, 0);
}
