// Neighbouring loads become one, unless a store that may overlap comes between.
// RUN: APART until=combine_accesses flags=0x2d
// APART: call cc{{[0-9]+}} <2 x i32> @belay.load
// RUN: OVERLAPPING until=combine_accesses flags=0xd
// OVERLAPPING-COUNT-2: call cc{{[0-9]+}} i32 @belay.load
kernel void k(global int *out, global int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[8 * i];
    out[i + 99] = in[8 * i + 1];
}
