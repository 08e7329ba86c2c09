#include "compiler/emit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spawn.h"
#include "compiler/front/tool.h"
#include "compiler/link/link.h"
#include "compiler/target/machine.h"
#include "program/abi.h"

enum {
    MAX_PARTS = 8,
    /* Sizes are in instructions, each of which takes about 30 microseconds. */
    FUNCTION_SIZE = 30,  /* of an empty one */
    MIN_PART_SIZE = 800, /* four times what another process costs */
};

struct function {
    LLVMValueRef fn;
    size_t size, position;
    unsigned part;
};

/* The first part has the module's variables, and is made in this process. */
struct division {
    ARRAY(struct function) functions;
    unsigned count;
    size_t sizes[MAX_PARTS];
    pid_t makers[MAX_PARTS];
    int files[MAX_PARTS];
};

static int largest_first(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static void list_functions(LLVMModuleRef module, struct division *division)
{
    FOR_EACH_FUNCTION(fn, module) {
        size_t size = FUNCTION_SIZE;
        FOR_EACH_BLOCK(block, fn)
            FOR_EACH_INST_IN(inst, block)
                size++;
        if (!LLVMIsDeclaration(fn))
            ARRAY_PUSH(&division->functions,
                       (struct function){fn, size, .position = division->functions.count});
    }
    if (division->functions.count)
        qsort(division->functions.items, division->functions.count, sizeof(struct function),
              largest_first);
}

static unsigned smallest_part(const struct division *division)
{
    unsigned smallest = 0;
    for (unsigned part = 1; part < division->count; part++)
        smallest = division->sizes[part] < division->sizes[smallest] ? part : smallest;
    return smallest;
}

/* False if a part is too small to be worth its process. */
static bool share_out(struct division *division)
{
    memset(division->sizes, 0, sizeof division->sizes);
    ARRAY_FOR_EACH(function, &division->functions) {
        function->part = smallest_part(division);
        division->sizes[function->part] += function->size;
    }
    return division->count == 1 || division->sizes[smallest_part(division)] >= MIN_PART_SIZE;
}

/* Machine code calls memset(), fmaf() and others by name, and a program may have a kernel or a
 * variable of the same name. */
static void set_name_apart(LLVMValueRef global)
{
    const char *name = ir_name(global);
    if (!LLVMIsDeclaration(global) && *name && !text_has_prefix(name, "llvm.") &&
        strcmp(name, ABI_KERNEL_SYMBOL) != 0)
        ir_rename(global, LINK_OWN_PREFIX "%s", name);
}

/* The parts refer to each other by name. */
static void expose(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global))
        return;
    if (!*ir_name(global) || LLVMGetLinkage(global) == LLVMPrivateLinkage)
        ir_rename(global, "belay.private");
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static bool emit_part(struct unit *unit, const struct division *division, unsigned part,
                      struct text *object)
{
    ARRAY_FOR_EACH(function, &division->functions)
        if (function->part != part)
            LLVMSetLinkage(function->fn, LLVMAvailableExternallyLinkage);
    FOR_EACH_GLOBAL(global, unit->ir.module)
        if (part && !LLVMIsDeclaration(global))
            LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
    ir_run(&unit->ir, NULL, "elim-avail-extern");
    return machine_emit(unit, object);
}

static _Noreturn void make_part(struct unit *unit, const struct division *division, unsigned part)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct text object = {0};
    bool is_made = emit_part(unit, division, part, &object) &&
                   file_write_fd(division->files[part], object.bytes, object.length);
    if (!is_made)
        fputs(text_string(unit->log), stderr);
    _exit(is_made ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* The first part takes over any for which no process can be started. */
static void start_part(struct unit *unit, struct division *division, unsigned part)
{
    division->files[part] = tool_create_file();
    division->makers[part] = fork();
    if (division->makers[part] == 0)
        make_part(unit, division, part);
    ARRAY_FOR_EACH(function, &division->functions)
        if (division->makers[part] < 0 && function->part == part)
            function->part = 0;
}

static bool collect_part(const struct division *division, unsigned part, struct text *object,
                         struct text *log)
{
    int status = spawn_wait(division->makers[part]);
    if (status)
        tool_explain_death("the compiler", status, STDERR_FILENO, log);
    else
        tool_read_file(division->files[part], object);
    return !status;
}

static void divide(struct unit *unit, unsigned max_processes, struct division *division)
{
    list_functions(unit->ir.module, division);
    division->count = MIN(MAX(max_processes, 1), MAX_PARTS);
    while (!share_out(division))
        division->count--;
    if (division->count == 1)
        return;
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        expose(fn);
    FOR_EACH_GLOBAL(global, unit->ir.module)
        expose(global);
}

bool emit_shared_object(struct unit *unit, unsigned max_processes, struct text *output)
{
    struct division division = {0};
    machine_prepare(unit);
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        set_name_apart(fn);
    FOR_EACH_GLOBAL(global, unit->ir.module)
        set_name_apart(global);
    divide(unit, max_processes, &division);
    for (unsigned part = 1; part < division.count; part++)
        start_part(unit, &division, part);
    struct text objects[MAX_PARTS] = {0};
    size_t count = 0;
    bool is_made = emit_part(unit, &division, 0, &objects[count++]);
    for (unsigned part = 1; part < division.count && is_made; part++)
        if (division.makers[part] > 0)
            is_made = collect_part(&division, part, &objects[count++], unit->log);
    is_made = is_made && link_objects(objects, count, output, unit->log);
    for (size_t i = 0; i < count; i++)
        text_free(&objects[i]);
    ARRAY_FREE(&division.functions);
    return is_made;
}
