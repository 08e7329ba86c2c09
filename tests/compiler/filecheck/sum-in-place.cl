// A term is added before the check of the next, and does not wait in a register for the last.
// RUN: SUM simd=off
// SUM: fadd
// SUM: br i1
// SUM: fadd
// SUM: br i1
// SUM: fadd
kernel void k(global const float *in, global const int *at, global float *out)
{
    out[get_global_id(0)] = in[at[0]] + in[at[1]] + in[at[2]] + in[at[3]];
}
