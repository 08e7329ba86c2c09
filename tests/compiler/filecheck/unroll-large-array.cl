// A long loop is unrolled over an array that can then live in registers, and not over a large one.
// RUN: SMALL until=reassociate simd=avx512 options=-DWORDS=1
// SMALL-NOT: br i1
// RUN: LARGE until=reassociate simd=avx512 options=-DWORDS=8
// LARGE: br i1
#define STIR x = rotate(x, 5u) * (x >> 3) + (x ^ i);
#define STIR8 STIR STIR STIR STIR STIR STIR STIR STIR
kernel void k(global uint *out)
{
    uint kept[40][WORDS], x = out[get_global_id(0)];
    for (uint i = 0; i < 40; i++) {
        STIR8 STIR8 STIR8 STIR8 STIR8 STIR8 STIR8 STIR8 STIR8
        kept[i][0] = x;
    }
    out[get_global_id(0)] = kept[3][0] + kept[39][0];
}
