// An int counter that is compared with a size_t is still seen to count, so its checks are hoisted.
// RUN: HOISTED until=hoist_checks
// HOISTED: hoisted:
kernel void k(global float *a, int n)
{
    for (int i = get_global_id(0) * n; i < (get_global_id(0) + 1) * n; i++)
        a[i] *= 2;
}
