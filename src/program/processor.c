#include "program/processor.h"

#include <sys/platform/x86.h>

static const struct feature {
    const char *name;      /* LLVM's */
    unsigned index;        /* the C library's */
    enum simd needed_from; /* the narrowest instruction set that takes it for granted, if any */
} table[] = {
    {"sse3", x86_cpu_SSE3, SIMD_AVX2},
    {"ssse3", x86_cpu_SSSE3, SIMD_AVX2},
    {"sse4.1", x86_cpu_SSE4_1, SIMD_AVX2},
    {"sse4.2", x86_cpu_SSE4_2, SIMD_AVX2},
    {"crc32", x86_cpu_SSE4_2, SIMD_AUTO},
    {"sse4a", x86_cpu_SSE4A, SIMD_AUTO},
    {"popcnt", x86_cpu_POPCNT, SIMD_AUTO},
    {"lzcnt", x86_cpu_LZCNT, SIMD_AUTO},
    {"bmi", x86_cpu_BMI1, SIMD_AUTO},
    {"bmi2", x86_cpu_BMI2, SIMD_AUTO},
    {"movbe", x86_cpu_MOVBE, SIMD_AUTO},
    {"adx", x86_cpu_ADX, SIMD_AUTO},
    {"cx16", x86_cpu_CMPXCHG16B, SIMD_AUTO},
    {"sahf", x86_cpu_LAHF64_SAHF64, SIMD_AUTO},
    {"prfchw", x86_cpu_PREFETCHW, SIMD_AUTO},
    {"ermsb", x86_cpu_ERMS, SIMD_AUTO},
    {"fsrm", x86_cpu_FSRM, SIMD_AUTO},
    {"pclmul", x86_cpu_PCLMULQDQ, SIMD_AUTO},
    {"gfni", x86_cpu_GFNI, SIMD_AUTO},
    {"avx", x86_cpu_AVX, SIMD_AVX2},
    {"avx2", x86_cpu_AVX2, SIMD_AVX2},
    {"fma", x86_cpu_FMA, SIMD_AVX2},
    {"f16c", x86_cpu_F16C, SIMD_AVX2},
    {"avxvnni", x86_cpu_AVX_VNNI, SIMD_AUTO},
    {"vpclmulqdq", x86_cpu_VPCLMULQDQ, SIMD_AUTO},
    {"avx512f", x86_cpu_AVX512F, SIMD_AVX512},
    {"avx512vl", x86_cpu_AVX512VL, SIMD_AVX512},
    {"avx512bw", x86_cpu_AVX512BW, SIMD_AVX512},
    {"avx512dq", x86_cpu_AVX512DQ, SIMD_AVX512},
    {"avx512cd", x86_cpu_AVX512CD, SIMD_AUTO},
    {"avx512ifma", x86_cpu_AVX512_IFMA, SIMD_AUTO},
    {"avx512vbmi", x86_cpu_AVX512_VBMI, SIMD_AUTO},
    {"avx512vbmi2", x86_cpu_AVX512_VBMI2, SIMD_AUTO},
    {"avx512vnni", x86_cpu_AVX512_VNNI, SIMD_AUTO},
    {"avx512bitalg", x86_cpu_AVX512_BITALG, SIMD_AUTO},
    {"avx512vpopcntdq", x86_cpu_AVX512_VPOPCNTDQ, SIMD_AUTO},
    {"avx512bf16", x86_cpu_AVX512_BF16, SIMD_AUTO},
    {"avx512fp16", x86_cpu_AVX512_FP16, SIMD_AUTO},
};

/* The C library has run CPUID already, which is slow in a virtual machine. Its own x86_cpu_active()
 * overflows an int for the last bit of a register. */
static bool is_active(unsigned index)
{
    enum { WORD_BITS = 32, LEAF_BITS = 4 * WORD_BITS };
    const struct cpuid_feature *leaf = __x86_get_cpuid_feature_leaf(index / LEAF_BITS);
    return leaf->active_array[index % LEAF_BITS / WORD_BITS] >> index % WORD_BITS & 1;
}

uint64_t processor_features(void)
{
    uint64_t features = 0;
    for (size_t i = 0; i < COUNT(table); i++)
        features |= (uint64_t)is_active(table[i].index) << i;
    return features;
}

uint32_t processor_model(void)
{
    return __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0];
}

enum simd processor_widest_simd(uint64_t features)
{
    enum simd widest = SIMD_AVX512;
    for (size_t i = 0; i < COUNT(table); i++)
        if (table[i].needed_from != SIMD_AUTO && !(features >> i & 1))
            widest = MIN(widest, (enum simd)(table[i].needed_from - 1));
    return widest;
}

/* To LLVM a feature brings those that it builds on, and a missing one takes away those that build
 * on it. So the missing ones come last. */
void processor_spell_features(uint64_t features, struct text *out)
{
    for (const char *sign = "+-"; *sign; sign++)
        for (size_t i = 0; i < COUNT(table); i++)
            if ((features >> i & 1) == (*sign == '+'))
                text_printf(out, "%s%c%s", out->length ? "," : "", *sign, table[i].name);
}
