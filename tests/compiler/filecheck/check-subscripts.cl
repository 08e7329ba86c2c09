// A subscript is tested, and a write through one is still narrowed. A masked one is left alone.
// RUN: ANY until=narrow_vector_stores options=-DMASK=-1
// ANY: %vector{{.*}} = alloca [4 x i32]
// ANY: icmp ult i32 %{{.*}}, 4
// ANY-NOT: insertelement
// RUN: MASKED until=narrow_vector_stores options=-DMASK=3
// MASKED: define
// MASKED-NOT: alloca
kernel void k(global int4 *vectors, int i)
{
    vectors[1][i & MASK] = 2;
}
