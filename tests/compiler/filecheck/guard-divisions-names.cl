// A program's function is its own, even if its symbol is that of one of the compiler's operations.
// RUN: CHECK until=flatten
// CHECK: [[DIFFERENCE:%.*]] = sub i32
// CHECK: call {{.*}} @belay.divide.i32(i32 %{{.*}}, i32 [[DIFFERENCE]],
int subtract(int a, int b) __asm__("belay.divide.i32");

int subtract(int a, int b)
{
    return a - b;
}

kernel void k(global int *p)
{
    p[0] = p[1] / subtract(p[2], p[3]);
}
