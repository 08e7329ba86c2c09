/* Runs passes of the compiler on one kernel, verifies the IR after each, and prints it.
 *
 *   passes FILE.ll|FILE.cl [SETTING=VALUE]...
 *
 * The kernel is called `k`, unless kernel=NAME. Settings:
 *   only=A,B      run just these passes          until=A     run the pipeline up to this one
 *   simd=NAME     off, sse, avx2 or avx512       local=X,Y,Z the work-group size
 *   misuses=N     a set of kinds                 write_only=N  a set of arguments
 *   flags=N       enum variant_flag              fact=I,N    a fact about argument I
 *   portable=N    print a .cl file's kernel as OpenCL C instead, with this enum portable_flag
 *   size=X,Y,Z    with portable=N: print which claims hold for a launch of this global size,
 *                 in groups of group=X,Y,Z, whose arguments have the values or sizes args=N,...
 *   jitter=ULPS   make rounding worse            step=WIDTH  run in lock-step
 *   object=FILE   also write the machine code    times=1     print how long each pass takes
 *   options=TEXT  the build options              debug=1     build with -g -cl-opt-disable
 *
 * The arguments of a kernel in an .ll file are described by their types. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <llvm-c/IRReader.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "compiler/emit.h"
#include "compiler/front/bitcode.h"
#include "compiler/ir/address.h"
#include "compiler/kernel.h"
#include "compiler/pipeline.h"
#include "compiler/portable/portable.h"
#include "program/container.h"
#include "program/proof/prove.h"

static struct text errors;
static char **settings;

static _Noreturn void give_up(void)
{
    fputs(text_string(&errors), stderr);
    exit(EXIT_FAILURE);
}

static const char *setting(const char *name, const char *fallback)
{
    size_t length = strlen(name);
    for (char **word = settings; *word; word++)
        if (!strncmp(*word, name, length) && (*word)[length] == '=')
            return *word + length + 1;
    return fallback;
}

static void read_numbers(const char *list, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count && *list; i++) {
        char *end;
        numbers[i] = (uint32_t)strtoul(list, &end, 0);
        list = end + (*end == ',');
    }
}

static struct variant read_variant(void)
{
    static const char *const names[] = {
        [SIMD_OFF] = "off", [SIMD_SSE] = "sse", [SIMD_AVX2] = "avx2", [SIMD_AVX512] = "avx512"};
    struct variant variant = {.flags = VARIANT_CHECKS | VARIANT_NARROW_IDS | VARIANT_NO_OFFSET};
    for (enum simd simd = SIMD_OFF; simd <= SIMD_AVX512; simd++)
        if (!strcmp(names[simd], setting("simd", "avx2")))
            variant.simd = simd;
    read_numbers(setting("local", ""), variant.local_size, 3);
    variant.flags |= variant.local_size[0] ? VARIANT_EVEN_GROUPS : 0U;
    read_numbers(setting("flags", ""), &variant.flags, 1);
    read_numbers(setting("misuses", ""), &variant.misuses.kinds, 1);
    read_numbers(setting("write_only", ""), variant.misuses.write_only, 1);
    read_numbers(setting("jitter", ""), &variant.jitter_ulps, 1);
    read_numbers(setting("step", ""), &variant.sub_group_width, 1);
    variant.is_lock_step = variant.sub_group_width != 0;
    for (char **word = settings; *word; word++) {
        uint32_t fact[2] = {0};
        if (!strncmp(*word, "fact=", 5))
            read_numbers(*word + 5, fact, 2);
        if (fact[1])
            variant.arg_facts[fact[0] % VARIANT_MAX_ARGS] = fact[1];
    }
    return variant;
}

static const struct kernel_info *describe_by_types(LLVMModuleRef module, const char *name)
{
    static const enum arg_class classes[] = {[SPACE_PRIVATE] = ARG_VALUE,
                                             [SPACE_GLOBAL] = ARG_GLOBAL,
                                             [SPACE_CONSTANT] = ARG_CONSTANT,
                                             [SPACE_LOCAL] = ARG_LOCAL};
    static struct arg_info args[VARIANT_MAX_ARGS];
    static struct kernel_info info = {.args = args, .sees_groups = true};
    LLVMValueRef fn = LLVMGetNamedFunction(module, name);
    info.name = alloc_string(name);
    info.arg_count = LLVMCountParams(fn);
    for (unsigned i = 0; i < info.arg_count; i++) {
        LLVMValueRef param = LLVMGetParam(fn, i);
        LLVMTypeRef type =
            param_by_value_type(param) ? param_by_value_type(param) : LLVMTypeOf(param);
        args[i].name = alloc_string(ir_name(param));
        args[i].arg_class = ir_is_pointer(param)
                                ? classes[LLVMGetPointerAddressSpace(LLVMTypeOf(param))]
                                : ARG_VALUE;
        args[i].size_bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
    }
    return &info;
}

static const struct kernel_info *read_ir(LLVMContextRef context, const struct text *source,
                                         const char *name, LLVMModuleRef *module)
{
    char *message = NULL;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(source->bytes, source->length, "input");
    if (LLVMParseIRInContext2(context, buffer, module, &message)) {
        text_puts(&errors, message);
        give_up();
    }
    LLVMDisposeMemoryBuffer(buffer);
    LLVMSetDataLayout(
        *module,
        "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024");
    return describe_by_types(*module, name);
}

static const struct kernel_info *build_source(LLVMContextRef context, const struct text *source,
                                              const char *name, LLVMModuleRef *module)
{
    static struct program *program;
    struct build_request request = {
        .type = PROGRAM_EXECUTABLE,
        .source = {NULL, source->bytes, source->length},
        .options = setting("options", setting("debug", NULL) ? "-g -cl-opt-disable" : "")};
    if (program_build(&request, &program, &errors) != BUILD_OK)
        give_up();
    struct bytes bitcode = record_get(container_body(program), CONTAINER_BITCODE);
    *module = bitcode_read(context, bitcode.data, bitcode.size);
    if (!*module)
        give_up();
    for (unsigned i = 0; i < program->kernel_count; i++)
        if (!strcmp(program->kernels[i].name, name))
            return &program->kernels[i];
    text_printf(&errors, "there is no kernel '%s'\n", name);
    give_up();
}

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

static void note_time(const char *step, uint64_t start_ns)
{
    if (setting("times", NULL))
        fprintf(stderr, "%-26s %8.2f ms\n", step, (double)(clock_now_ns() - start_ns) / 1e6);
}

static void run_passes(struct unit *unit)
{
    const char *only = setting("only", NULL);
    struct pipeline_cursor cursor = {0};
    for (const struct pass *pass; (pass = pipeline_next(&cursor, unit));) {
        if (only && !is_listed(only, pass->name))
            continue;
        uint64_t start_ns = clock_now_ns();
        pipeline_apply(pass, unit);
        note_time(pass->name, start_ns);
        pass_verify(unit);
        if (unit->has_failed) {
            LLVMDumpModule(unit->ir.module);
            text_printf(&errors, "after the pass %s\n", pass->name);
            give_up();
        }
        if (!strcmp(setting("until", ""), pass->name))
            return;
    }
}

static void write_object(struct unit *unit, const char *path)
{
    struct text object = {0};
    uint64_t start_ns = clock_now_ns();
    FILE *file = fopen(path, "wb");
    if (!file || !emit_shared_object(unit, 1, &object) ||
        !file_write_fd(fileno(file), object.bytes, object.length))
        give_up();
    note_time("code", start_ns);
    fclose(file);
    text_free(&object);
}

/* Each claim as 1 if it holds, and 0 if not. */
static void print_proofs(struct bytes answer)
{
    uint32_t size[3] = {1, 1, 1}, group[3] = {1, 1, 1}, args[VARIANT_MAX_ARGS] = {0};
    read_numbers(setting("size", ""), size, COUNT(size));
    read_numbers(setting("group", "0,0,0"), group, COUNT(group));
    read_numbers(setting("args", ""), args, COUNT(args));
    struct sketch sketch = {0};
    portable_read_sketch(&sketch, answer);
    uint64_t *inputs = alloc_array(sketch.inputs.count + 1, sizeof *inputs);
    bool *holds = alloc_array(sketch.counts.claims + 1, sizeof *holds);
    for (size_t i = 0; i < sketch.inputs.count; i++)
        inputs[i] = args[sketch.inputs.items[i].arg];
    struct proof_range range = {.size = {size[0], size[1], size[2]},
                                .local_size = {group[0], group[1], group[2]}};
    uint64_t start_ns = clock_now_ns(), effort = proof_run(&sketch, &range, inputs, holds);
    note_time("proof", start_ns);
    fputs("claims: ", stdout);
    for (size_t i = 0; i < sketch.counts.claims; i++)
        putchar(holds[i] ? '1' : '0');
    printf(", effort %" PRIu64 "\n", effort);
}

/* What the compiler allocates for a job is left to the end of its process. */
static _Noreturn void print_portable(struct unit *unit)
{
    uint32_t flags = 0;
    struct text answer = {0};
    read_numbers(setting("portable", ""), &flags, 1);
    if (!portable_write(unit, flags, &answer))
        fputs(text_string(&errors), stdout);
    else if (setting("size", NULL))
        print_proofs(bytes_of_text(&answer));
    else
        fputs(record_get(bytes_of_text(&answer), PORTABLE_SOURCE).data, stdout);
    _Exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    struct text source = {0};
    if (argc < 2 || !file_read(argv[1], SIZE_MAX / 2, &source)) {
        text_puts(&errors, "usage: passes FILE.ll|FILE.cl [SETTING=VALUE]...\n");
        give_up();
    }
    settings = argv + 2;
    LLVMContextRef context = bitcode_create_context(&errors);
    LLVMModuleRef module = NULL;
    bool is_ir = !strcmp(argv[1] + strlen(argv[1]) - 2, "ll");
    const struct kernel_info *info =
        (is_ir ? read_ir : build_source)(context, &source, setting("kernel", "k"), &module);
    struct kernel_request request = {module, info, read_variant(), setting("debug", NULL),
                                     setting("portable", NULL)};
    if (request.is_portable)
        request.variant.simd = SIMD_OFF;
    struct unit unit;
    if (!kernel_open(&unit, &request, &errors))
        give_up();
    run_passes(&unit);
    if (request.is_portable)
        print_portable(&unit);
    char *printed = LLVMPrintModuleToString(module);
    printf("%s%s", text_string(&unit.remarks), printed);
    LLVMDisposeMessage(printed);
    if (setting("object", NULL))
        write_object(&unit, setting("object", NULL));
    unit_close(&unit);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    text_free(&source);
    return EXIT_SUCCESS;
}
