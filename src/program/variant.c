#include "program/variant.h"

static enum simd widest_on_host(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SIMD_AVX2;
    return SIMD_SSE;
}

enum simd variant_resolve_simd(enum simd wanted)
{
    enum simd widest = widest_on_host();
    return wanted == SIMD_AUTO || wanted > widest ? widest : wanted;
}
