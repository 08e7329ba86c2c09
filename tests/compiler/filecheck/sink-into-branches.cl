// What only one way of a branch needs moves there. What is needed after the ways meet stays.
// RUN: BEFORE simd=off until=branch_on_searches
// BEFORE: fdiv
// BEFORE: fcmp ogt
// RUN: SUNK simd=off
// SUNK-NOT: fdiv
// SUNK: fsub
// SUNK-NOT: fdiv
// SUNK: fcmp ogt
// SUNK-NEXT: br i1
// SUNK: fdiv
kernel void k(global float *out, float y)
{
    size_t id = get_global_id(0);
    float own = out[id], quotient = own / y, rest = own - y;
    if (own > 0) {
        out[id] = quotient;
        if (out[id + 1] < 0)
            out[id + 2] = quotient + rest;
    }
    out[id + 3] = rest;
}
