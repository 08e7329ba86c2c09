// A kernel with hundreds of branches is cut into functions. A short one is left alone.
// RUN: LONG until=outline options=-DMANY=X256
// LONG: call i32 @k.{{[0-9]+}}(ptr
// LONG: define internal i32 @k.{{[0-9]+}}(ptr
// RUN: SHORT until=outline options=-DMANY=X4
// SHORT-NOT: define internal i32
#define X4(s) s s s s
#define X256(s) X4(X4(X4(X4(s))))

kernel void k(global int *out)
{
    int x = get_global_id(0);
    MANY(if (x & 1) out[x] = x; x = x * 3 / 2;)
}

// A piece may end where a loop does, on the scalar path with a phi of one entry after it.
// RUN: LOOPS kernel=loops simd=off until=outline options=-DMANY=X256
// LOOPS: define internal i32 @loops.{{[0-9]+}}(ptr
kernel void loops(global int *out, int n)
{
    int x = get_global_id(0);
    MANY(do x = x * 3 + out[x & 7]; while (x > n);)
    *out = x;
}
