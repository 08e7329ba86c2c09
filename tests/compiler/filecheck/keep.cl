// Two words of state stay in registers while the loop runs.
// RUN: KEPT until=keep options=-DOTHER=1
// KEPT-COUNT-2: call i32 @belay.load
// KEPT-NOT: call {{.*}} @belay.store
// KEPT: = phi i32
// KEPT-NOT: call {{.*}} @belay.{{load|store}}
// KEPT: br i1
// KEPT-COUNT-2: call void @belay.store
// A second index could be the first.
// RUN: ALIASED until=keep options=-DOTHER=n
// ALIASED-NOT: call i32 @belay.load
// ALIASED: = phi i32
// ALIASED: call i32 @belay.load
// ALIASED: call void @belay.store
// ALIASED: br i1
kernel void k(global int *state, int n)
{
    int i = 0;
    do {
        state[0] += state[OTHER];
        state[OTHER] ^= i;
    } while (++i < n);
}
