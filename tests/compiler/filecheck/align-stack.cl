// Optimised code is entered with the stack on a cache line. Code for a debugger is entered directly.
// RUN: FAST
// FAST: define internal void @belay_enter
// FAST: "stackrealign"
// FAST: !"override-stack-alignment", i32 64}
// RUN: PLAIN debug=1
// PLAIN-NOT: override-stack-alignment
kernel void k(global float *out)
{
    out[get_global_id(0)] *= 2;
}
