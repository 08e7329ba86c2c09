// A bisection branches. A select that has to wait for the load anyway stays.
// RUN: SEARCH simd=off
// SEARCH: other_way:
// RUN: MIXES simd=off kernel=mixes
// MIXES-NOT: other_way
kernel void k(global const int *sorted, global int *keys, int count)
{
    int low = 0, high = count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (sorted[middle] > keys[get_global_id(0)])
            high = middle;
        else
            low = middle;
    }
    keys[get_global_id(0)] = low;
}

kernel void mixes(global const uint *table, global uint *states, int count)
{
    uint state = states[get_global_id(0)];
    for (int i = 0; i < count; i++) {
        uint entry = table[state & 255];
        state = entry > 1000 ? entry * state : state + 1;
    }
    states[get_global_id(0)] = state;
}
