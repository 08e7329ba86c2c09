/* x86-64, with SSE 4, AVX2 or AVX-512. */
#include <elf.h>

#include <llvm-c/Target.h>

#include "compiler/target/target.h"

static const struct costs costs = {
    .simple_latency = 1,
    .multiply_latency = 4,
    .divide_latency = 12,
    .load_latency = 5,
    .gather_latency = 20,
    .vector_latency = 2,
    .simple = 0.3,
    .divide = 4,
    .load = 0.4,
    .store = 0.6,
    .shuffle = 0.6,
    .spill = 1.5,
    .reloading = 0.3,
    .decoded_instructions = 4000,
    .decoding = 3,
    .vector_factor = 1.3,
    .permute = 2.2,
    .chained_vector = 0.5,
    .missed_line = 6,
    .missed_branch = 5,
    .loop_entry_cycles = 12,
    .vector_loop_entry_cycles = 30,
    .hand_over_cycles = 300,
    .gathered = 1.3,
    .scattered = 2,
    .chosen = 1,
    .looked_up = 3,
    .packed = 0.55,
    .transposed = 0.3,
};

#define COMMON                                                                                     \
    .narrow_shuffle_bytes = 16, .line_bytes = 64, .cache_ways = 8, .conflict_bytes = 1024,         \
    .costs = &costs

static const struct target targets[] = {
    [SIMD_OFF] = {.lanes = 1, .registers = 16, .removed_features = "", COMMON},
    [SIMD_SSE] = {.lanes = 4, .registers = 16, .removed_features = ",-avx", COMMON},
    [SIMD_AVX2] = {.lanes = 8,
                   .registers = 16,
                   .min_masked_bytes = 4,
                   .has_gathers = true,
                   .permute = "llvm.x86.avx2.permd",
                   .permuted_registers = 1,
                   .lacks_unsigned_cast = true,
                   .removed_features = ",-avx512f",
                   COMMON},
    [SIMD_AVX512] = {.lanes = 16,
                     .registers = 32,
                     .has_mask_registers = true,
                     .min_masked_bytes = 1,
                     .has_gathers = true,
                     .permute = "llvm.x86.avx512.vpermi2var.d.512",
                     .permuted_registers = 2,
                     .ternary_logic = "llvm.x86.avx512.pternlog.d",
                     .converts_longs = true,
                     .removed_features = "",
                     COMMON},
};

const struct target *target_for(enum simd simd)
{
    return &targets[simd];
}

static void initialise(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
}

/* Belay takes FMA to be part of AVX2. Scalar code uses all that the CPU has. */
static bool has_avx2(const struct unit *unit)
{
    enum simd simd = unit->variant.simd;
    return (simd == SIMD_OFF ? variant_resolve_simd(SIMD_AUTO) : simd) >= SIMD_AVX2;
}

/* The host's SSE code runs slowly while the upper halves of the registers are in use. */
static void leave_vector_code(const struct unit *unit, LLVMBuilderRef builder)
{
    enum simd simd = unit->variant.simd;
    if (variant_resolve_simd(simd == SIMD_OFF ? SIMD_AUTO : simd) < SIMD_AVX2)
        return;
    struct ir ir = unit->ir;
    ir.builder = builder;
    ir_call(&ir, ir_declare_intrinsic(&ir, "llvm.x86.avx.vzeroupper", NULL, 0), NULL, 0);
}

static enum reference reference_of(uint32_t type)
{
    static const enum reference references[] = {
        [R_X86_64_PC32] = REFERENCE_DISTANCE,
        [R_X86_64_PLT32] = REFERENCE_CALL,
        [R_X86_64_GOTPCREL] = REFERENCE_SLOT,
        [R_X86_64_GOTPCRELX] = REFERENCE_SLOT,
        [R_X86_64_REX_GOTPCRELX] = REFERENCE_SLOT,
        [43] = REFERENCE_SLOT, /* R_X86_64_CODE_4_GOTPCRELX, with APX's registers */
        [R_X86_64_64] = REFERENCE_POINTER,
        [R_X86_64_32] = REFERENCE_OFFSET,
    };
    return type < COUNT(references) ? references[type] : REFERENCE_UNKNOWN;
}

static bool patch(uint32_t type, char *bytes, uint64_t address, uint64_t target)
{
    if (type == R_X86_64_64) {
        memcpy(bytes, &target, sizeof target);
        return true;
    }
    int64_t value = (int64_t)(type == R_X86_64_32 ? target : target - address);
    int32_t field = (int32_t)value;
    memcpy(bytes, &field, sizeof field);
    return field == value;
}

static void write_stub(char *bytes, uint64_t address, uint64_t slot)
{
    static const uint8_t jump[] = {0xff, 0x25}; /* jmp *distance(%rip) */
    memcpy(bytes, jump, sizeof jump);
    patch(R_X86_64_PC32, bytes + sizeof jump, address + sizeof jump, slot - sizeof(int32_t));
}

static const struct linking linking = {
    .machine = EM_X86_64,
    .page_bytes = 4096,
    .stub_bytes = 8,
    .relative_type = R_X86_64_RELATIVE,
    .import_type = R_X86_64_64,
    .reference_of = reference_of,
    .patch = patch,
    .write_stub = write_stub,
};

static const char *const llvm_options[] = {
    "-x86-cmov-converter=false", /* it makes branches that only sorted data would predict */
    "-disable-post-ra",          /* the CPU reorders for itself */
    /* A short loop that straddles two cache lines takes twice as long to fetch. */
    "-x86-experimental-pref-innermost-loop-alignment=5", NULL};

const struct architecture *target_architecture(void)
{
    static const struct architecture x86_64 = {
        .name = "x86-64",
        .triple = "x86_64-pc-linux-gnu",
        .linking = &linking,
        .base_cpu = "x86-64",
        .vector_features = ",+fast-gather", /* LLVM's alternative is a branch for each lane */
        /* LLVM would gather one work-item's look-ups, which then wait for each other. */
        .scalar_features = ",+prefer-no-gather,+prefer-no-scatter",
        .llvm_options = llvm_options,
        .initialise = initialise,
        .fuses = has_avx2,
        .leave_vector_code = leave_vector_code,
        .keeps_registers_attribute = "no_caller_saved_registers",
        /* LLVM would clear the upper halves of the registers that it has just restored. */
        .keeps_registers_features = ",-vzeroupper",
    };
    return &x86_64;
}
