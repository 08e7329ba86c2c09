#include "compiler/target/machine.h"

#include <string.h>

#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>

#include "base/processor.h"

#define QUOTED(number) #number
#define DECIMAL(macro) QUOTED(macro)

static bool has_given_features;
static uint64_t given_features;

void machine_set_features(uint64_t features)
{
    has_given_features = true;
    given_features = features;
}

void machine_initialise(void)
{
    static const char *const options[] = {
        "belay-cc",
        /* An access counts as a call with many operands, so loops look several times their size. */
        "-unroll-threshold=500",
        /* Lanes take both sides of a branch anyway, and a select needs no masks. */
        "-two-entry-phi-node-folding-threshold=12",
        "-phi-node-folding-threshold=6",
        "-bonus-inst-threshold=4",
        "-disable-machine-sink",  /* see native/sink_into_branches.c */
        "-force-loop-cold-block", /* or the quick way jumps over each call to the host */
        "-experimental-debug-variable-locations=false", /* slow, and variables are in memory */
        "-pragma-unroll-threshold=65536",
        ("-pragma-unroll-full-max-iterations=" DECIMAL(MAX_UNROLLED_ITERATIONS)),
    };
    static bool is_done;
    if (is_done)
        return;
    is_done = true;
    LLVMParseCommandLineOptions(COUNT(options), options, NULL);
    for (const char *const *own = target_architecture()->llvm_options; *own; own++)
        LLVMParseCommandLineOptions(2, (const char *[]){options[0], *own}, NULL);
    target_architecture()->initialise();
}

/* The CPU's features, less those above the target. */
static char *choose_features(const struct unit *unit)
{
    const struct architecture *architecture = target_architecture();
    struct text features = {0};
    processor_spell_features(has_given_features ? given_features : processor_features(), &features);
    text_printf(&features, "%s%s", unit->target->removed_features,
                unit->width > 1 ? architecture->vector_features : architecture->scalar_features);
    return text_take(&features);
}

static void prepare_functions(struct unit *unit, const char *features)
{
    struct ir *ir = &unit->ir;
    char *tuning = LLVMGetHostCPUName(); /* which picks among instructions, and adds none */
    OWNED char *keeping =
        text_format("%s%s", features, target_architecture()->keeps_registers_features);
    const char *keeps = target_architecture()->keeps_registers_attribute;
    FOR_EACH_FUNCTION(fn, ir->module) {
        if (LLVMIsDeclaration(fn))
            continue;
        ir_add_attribute(ir, fn, "nounwind", 0);
        ir_add_attribute(ir, fn, "uwtable", 2);
        ir_add_text_attribute(fn, "prefer-vector-width", "512");
        ir_add_text_attribute(fn, "min-legal-vector-width", "512");
        ir_add_text_attribute(fn, "probe-stack", "inline-asm");
        ir_add_text_attribute(fn, "tune-cpu", tuning);
        if (LLVMGetStringAttributeAtIndex(fn, (unsigned)LLVMAttributeFunctionIndex, keeps,
                                          (unsigned)strlen(keeps)))
            ir_add_text_attribute(fn, "target-features", keeping);
    }
    LLVMDisposeMessage(tuning);
}

/* To save registers, LLVM's scheduler runs the independent chains of a wide vector one after
 * another. That suits integers, but leaves the CPU waiting for each floating-point result, and
 * undoes the interleaving of a team. The switch is for the whole process, which compiles one
 * kernel. */
static void choose_scheduler(const struct unit *unit)
{
    int64_t balance = 0;
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        FOR_EACH_BLOCK(block, fn)
            FOR_EACH_INST_IN(inst, block)
                if (ir_is_vector(LLVMTypeOf(inst)) &&
                    (LLVMIsABinaryOperator(inst) || LLVMIsAIntrinsicInst(inst)))
                    balance += ir_int_bits(LLVMGetElementType(LLVMTypeOf(inst))) ? -1 : 2;
    const char *options[] = {"belay-cc", balance > 0 || unit->has_teams ? "-enable-misched=false"
                                                                        : "-enable-misched=true"};
    LLVMParseCommandLineOptions(COUNT(options), options, NULL);
}

void machine_adopt(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    if (ir->machine)
        return;
    const struct architecture *architecture = target_architecture();
    OWNED char *features = choose_features(unit);
    ir->machine = LLVMCreateTargetMachine(
        LLVMGetTargetFromName(architecture->name), architecture->triple, architecture->base_cpu,
        features, unit->is_unoptimised ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
        LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(ir->machine);
    LLVMSetTarget(ir->module, architecture->triple);
    LLVMSetModuleDataLayout(ir->module, layout);
    prepare_functions(unit, features);
    LLVMDisposeTargetData(layout);
}

void machine_prepare(struct unit *unit)
{
    machine_adopt(unit);
    choose_scheduler(unit);
}

bool machine_emit(struct unit *unit, struct text *object)
{
    char *message = NULL;
    LLVMMemoryBufferRef code = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->ir.machine, unit->ir.module, LLVMObjectFile,
                                            &message, &code)) {
        unit_fail(unit, "error: cannot generate code for kernel '%s': %s\n", unit->info->name,
                  message);
        LLVMDisposeMessage(message);
        return false;
    }
    text_append(object, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    LLVMDisposeMemoryBuffer(code);
    return true;
}
