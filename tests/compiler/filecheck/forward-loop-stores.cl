// What the last pass stored is not loaded again. What an earlier one stored is.
// RUN: LAST until=forward_loop_stores options=-DBACK=1
// LAST: call cc{{[0-9]+}} i32 @belay.load
// LAST: = phi i32
// LAST-NOT: call cc{{[0-9]+}} i32 @belay.load
// RUN: EARLIER until=forward_loop_stores options=-DBACK=2
// EARLIER-NOT: call cc{{[0-9]+}} i32 @belay.load
// EARLIER: = phi i32
// EARLIER: call cc{{[0-9]+}} i32 @belay.load
kernel void k(global int *a, int n)
{
    for (int i = 2; i < n; i++)
        a[i] = a[i - BACK] * 3 + 1;
}
