// Neighbouring loads become one, unless a store that may overlap comes between.
// RUN: APART until=pack flags=0x2d
// APART: call <2 x i32> @belay.load
// RUN: OVERLAPPING until=pack flags=0xd
// OVERLAPPING-COUNT-2: call i32 @belay.load
kernel void k(global int *out, global int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[8 * i];
    out[i + 99] = in[8 * i + 1];
}
