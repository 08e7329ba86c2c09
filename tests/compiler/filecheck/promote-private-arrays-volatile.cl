// A volatile index that is set once becomes a value. A counter and a real stay in memory.
// RUN: INDEX until=plan_lanes
// INDEX-NOT: call {{.*}}volatile_load
// RUN: KEPT until=plan_lanes kernel=kept
// KEPT-DAG: call {{.*}}volatile_load.i32
// KEPT-DAG: call {{.*}}volatile_load.float
kernel void k(global int *data)
{
    volatile int id = get_global_id(0);
    data[id] += id;
}

kernel void kept(global float *data)
{
    for (volatile int i = 0; i < 1000; i++)
        ;
    volatile float product = data[0] * data[1];
    data[get_global_id(0)] = product + 1;
}
