// In a nest of uneven loops both hand over their last lanes: two copies beside the vector code.
// RUN: BOTH until=hoist_checks simd=avx512
// BOTH-COUNT-2: call cc{{[0-9]+}} i1 @belay.few
// BOTH-NOT: call cc{{[0-9]+}} i1 @belay.few
kernel void k(global const float *sorted, global const int *counts, global long *out, long size)
{
    long sum = 0;
    for (int i = counts[get_global_id(0)]; i > 0; i--) {
        long low = 0, high = size;
        while (high - low > 1) {
            long middle = low + (high - low) / 2;
            if (sorted[middle] > i)
                high = middle;
            else
                low = middle;
        }
        sum += low;
    }
    out[get_global_id(0)] = sum;
}
