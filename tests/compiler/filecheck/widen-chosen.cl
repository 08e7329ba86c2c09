// A row is loaded from each of the two buffers.
// RUN: ROW until=widen flags=0x2d options=-DINDEX=i
// ROW: @belay.base.ptr(ptr @object.{{one|other}})
// ROW: load <{{[0-9]+}} x float>
// ROW: @belay.base.ptr(ptr @object.{{one|other}})
// ROW: load <{{[0-9]+}} x float>
// Scattered lanes each take their own limit, and only a failed test goes lane by lane.
// RUN: SCATTERED until=widen flags=0x2d options=-DINDEX=picks[i]/2
// SCATTERED: [[LIMITS:%[0-9]+]] = select <{{[0-9]+}} x i1> {{.*}} x i32>
// SCATTERED-NEXT: icmp ult <{{[0-9]+}} x i32> {{.*}}, [[LIMITS]]
// SCATTERED: @belay.load.float
// One buffer for all lanes needs none of that.
// RUN: SHARED until=widen kernel=shared flags=0x2d options=-DINDEX=i
// SHARED: @belay.base.ptr(ptr %
// SHARED-NOT: @belay.base.ptr(ptr @object.{{one|other}})
kernel void k(global float *one, global float *other, global int *picks)
{
    int i = get_global_id(0);
    picks[i] = (picks[i] & 1 ? one : other)[INDEX];
}

kernel void shared(global float *one, global float *other, global int *picks, int pick)
{
    int i = get_global_id(0);
    picks[i] = (pick ? one : other)[INDEX];
}
