// Solves many tridiagonal systems by parallel cyclic reduction, each in local memory. Every step
// combines an equation with two that are twice as far away as before.
//! param SYSTEMS 4096 2
//! global SYSTEMS*256
//! local 256
//! tolerance 1e-4
//! in float SYSTEMS*256*3 uniform -1 1
//! out float SYSTEMS*256 zeros
//! scalar int 8
//! scratch 4*256*4
__kernel void tridiagonal(__global const float *terms, __global float *solutions, int steps,
                          __local float *rows) {
    int i = get_local_id(0), n = get_local_size(0);
    __local float *a = rows, *b = a + n, *c = b + n, *d = c + n;
    terms += 3 * n * get_group_id(0);
    a[i] = i > 0 ? terms[i] : 0;
    b[i] = 4;
    c[i] = i < n - 1 ? terms[n + i] : 0;
    d[i] = terms[2 * n + i];
    for (int step = 0; step < steps; step++) {
        int up = max(i - (1 << step), 0), down = min(i + (1 << step), n - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        float p = a[i] / b[up], q = c[i] / b[down];
        float4 next = (float4)(-a[up] * p, b[i] - c[up] * p - a[down] * q, -c[down] * q,
                               d[i] - d[up] * p - d[down] * q);
        barrier(CLK_LOCAL_MEM_FENCE);
        a[i] = next.x;
        b[i] = next.y;
        c[i] = next.z;
        d[i] = next.w;
    }
    solutions[get_global_id(0)] = d[i] / b[i];
}
