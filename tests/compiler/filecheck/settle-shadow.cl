// Once the loop is unrolled the variable is plainly set, and its suspicion goes. The watch stays, and
// so does the suspicion if only the run can tell.
// RUN: BEFORE until=reassociate flags=0xed options=-DCOUNT=2
// BEFORE: call cc{{[0-9]+}} void @belay.suspect.i32({{.*}}, i32 0)
// RUN: IDLE until=settle_shadow flags=0xed options=-DCOUNT=2
// IDLE-NOT: call cc{{[0-9]+}} void @belay.suspect
// IDLE: call cc{{[0-9]+}} void @belay.watch.i32(
// IDLE-NOT: call cc{{[0-9]+}} void @belay.suspect
// RUN: NEEDED until=settle_shadow flags=0xed options=-DCOUNT=n
// NEEDED: call cc{{[0-9]+}} void @belay.suspect.i32({{.*}}, i32 %
kernel void k(global int *out, int n)
{
    int last;
    for (int i = 0; i < COUNT; i++)
        last = i;
    out[0] = last * n;
}
