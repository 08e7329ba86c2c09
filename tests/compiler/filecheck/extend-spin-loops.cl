// A spin loop takes in what follows it, up to the release. With no release it is left alone.
// RUN: LOCK until=extend_spin_loops options=-DRELEASE=atomic_xchg(flag,0)
// LOCK: @belay.atomic
// LOCK: @belay.atomic
// LOCK: retry:
// LOCK: @belay.ballot
// RUN: NONE until=extend_spin_loops options=-DRELEASE=
// NONE-NOT: retry:
kernel void k(global int *flag, local int *votes)
{
    while (atomic_xchg(flag, 1))
        ;
    RELEASE;
    *votes = sub_group_any(get_local_id(0));
}
