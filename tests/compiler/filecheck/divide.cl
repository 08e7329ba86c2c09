// Longs are divided by a uniform number with one scalar division, and products in each lane.
// RUN: SHARED until=widen options=-DBY=n
// SHARED: call cc{{[0-9]+}} i64 @belay.divide.i64(i64 -1,
// SHARED-NOT: call cc{{[0-9]+}} {{.*}} @belay.divide
// RUN: EACH until=widen options=-DBY=n+x
// EACH: call cc{{[0-9]+}} <{{[0-9]+}} x i64> @belay.divide
// A dividend that is known to be small takes one product of 32 bits.
// RUN: SMALL until=widen kernel=small options=-DBY=n
// SMALL: mul <{{[0-9]+}} x i32> {{.*}}, splat (i32 {{[0-9]+}})
// SMALL-NOT: udiv <
kernel void small(global uint *data) { data[get_global_id(0)] = (data[get_global_id(0)] & 1023) / 21; }

kernel void k(global long *data, long n)
{
    long x = get_global_id(0);
    data[x] %= BY;
}
