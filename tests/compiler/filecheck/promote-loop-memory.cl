// Two words of state stay in registers while the loop runs.
// RUN: KEPT until=promote_loop_memory options=-DOTHER=1
// KEPT-COUNT-2: call cc{{[0-9]+}} i32 @belay.load
// KEPT-NOT: call cc{{[0-9]+}} {{.*}} @belay.store
// KEPT: = phi i32
// KEPT-NOT: call cc{{[0-9]+}} {{.*}} @belay.{{load|store}}
// KEPT: br i1
// KEPT-COUNT-2: call cc{{[0-9]+}} void @belay.store
// A second index could be the first.
// RUN: ALIASED until=promote_loop_memory options=-DOTHER=n
// ALIASED-NOT: call cc{{[0-9]+}} i32 @belay.load
// ALIASED: = phi i32
// ALIASED: call cc{{[0-9]+}} i32 @belay.load
// ALIASED: call cc{{[0-9]+}} void @belay.store
// ALIASED: br i1
kernel void k(global int *state, int n)
{
    int i = 0;
    do {
        state[0] += state[OTHER];
        state[OTHER] ^= i;
    } while (++i < n);
}
