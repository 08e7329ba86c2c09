#include "base/processor.h"

#include <cpuid.h>
#include <stdio.h>
#include <sys/platform/x86.h>
#include <xmmintrin.h>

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

struct processor_identity processor_identify(void)
{
    unsigned highest, vendor[3], words[13] = {0};
    __cpuid(0, highest, vendor[0], vendor[2], vendor[1]);
    bool is_intel = !memcmp(vendor, "GenuineIntel", sizeof vendor);
    bool is_amd = !memcmp(vendor, "AuthenticAMD", sizeof vendor);
    struct processor_identity identity = {.vendor_id = is_intel ? 0x8086
                                                       : is_amd ? 0x1022
                                                                : 0,
                                          .has_fast_gather = is_intel};
    for (size_t i = 0; i < 3; i++) {
        unsigned *part = &words[4 * i];
        __get_cpuid(0x80000002 + (unsigned)i, &part[0], &part[1], &part[2], &part[3]);
    }
    snprintf(identity.name, sizeof identity.name, "%s", text_trim((char *)words));
    return identity;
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

uint64_t processor_enter_kernel(void)
{
    enum { DEFAULT_MXCSR = 0x1f80 };
    unsigned state = _mm_getcsr();
    _mm_setcsr(DEFAULT_MXCSR);
    return state;
}

void processor_leave_kernel(uint64_t state)
{
    _mm_setcsr((unsigned)state);
    _mm_sfence();
}

uintptr_t processor_program_counter(const struct user_regs_struct *registers)
{
    return registers->rip;
}

void processor_put_registers(struct text *out, const struct user_regs_struct *registers)
{
    const struct user_regs_struct *r = registers;
    text_printf(out,
                "  rip %016llx  rsp %016llx  rbp %016llx  rax %016llx\n"
                "  rbx %016llx  rcx %016llx  rdx %016llx  rsi %016llx\n"
                "  rdi %016llx  r8  %016llx  r9  %016llx  r10 %016llx\n"
                "  r11 %016llx  r12 %016llx  r13 %016llx  r14 %016llx\n"
                "  r15 %016llx  eflags %llx\n",
                r->rip, r->rsp, r->rbp, r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->r8,
                r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->eflags);
}
