// Dynamic programming with two private rows that change places: each series' distance to a query.
//! param SERIES 2048 64
//! global SERIES
//! local 32
//! in float SERIES*128 uniform -1 1
//! in float 128 uniform -1 1
//! out float SERIES zeros
#define LENGTH 128

__kernel void time_warp(__global const float *all, __constant float *query,
                        __global float *distances) {
    __global const float *series = all + get_global_id(0) * LENGTH;
    float one[LENGTH], other[LENGTH], *above = one, *row = other;
    for (int j = 0; j < LENGTH; j++)
        above[j] = j ? INFINITY : 0.0f;
    for (int i = 0; i < LENGTH; i++) {
        row[0] = above[0] + fabs(series[i] - query[0]);
        for (int j = 1; j < LENGTH; j++)
            row[j] = fabs(series[i] - query[j]) + fmin(fmin(above[j], above[j - 1]), row[j - 1]);
        float *spent = above;
        above = row;
        row = spent;
    }
    distances[get_global_id(0)] = above[LENGTH - 1];
}
