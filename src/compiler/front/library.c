/* The library is a folder of small bitcode files and an index with a sorted line "SYMBOL FILE" for
 * each function. A file is read lazily, and only what the module refers to is taken from it. */
#include "compiler/front/library.h"

#include <limits.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/install.h"
#include "compiler/front/printf.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/routine.h"

struct library {
    char *folder;
    LLVMMemoryBufferRef index;
    struct text *log;
};

struct span {
    const char *start;
    size_t length;
};

static LLVMMemoryBufferRef read_file(const struct library *library, struct span file)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%.*s", library->folder, (int)file.length, file.start);
    LLVMMemoryBufferRef buffer = NULL;
    char *cause = NULL;
    if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &cause))
        return buffer;
    text_printf(library->log, "error: cannot read the built-in library's %s: %s\n", path, cause);
    LLVMDisposeMessage(cause);
    return NULL;
}

/* The file that defines `symbol`, or an empty span. */
static struct span find_file(const struct library *library, const char *symbol)
{
    const char *low = LLVMGetBufferStart(library->index);
    const char *high = low + LLVMGetBufferSize(library->index);
    while (low < high) {
        const char *line = low + (high - low) / 2;
        while (line > low && line[-1] != '\n')
            line--;
        const char *end = memchr(line, '\n', (size_t)(high - line));
        const char *space = end ? memchr(line, ' ', (size_t)(end - line)) : NULL;
        if (!space)
            break;
        size_t length = (size_t)(space - line);
        int order = strncmp(symbol, line, length);
        if (order == 0 && !symbol[length])
            return (struct span){space + 1, (size_t)(end - space - 1)};
        if (order < 0)
            high = line;
        else
            low = end + 1;
    }
    return (struct span){NULL, 0};
}

static bool is_wanted(LLVMValueRef function)
{
    const char *name = ir_name(function);
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
           !text_has_prefix(name, "llvm.") && !text_has_prefix(name, "__belay_");
}

static bool link_file(const struct library *library, struct span file, LLVMModuleRef module)
{
    LLVMMemoryBufferRef buffer = read_file(library, file);
    if (!buffer)
        return false;
    LLVMModuleRef part = NULL;
    if (!LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &part)) {
        LLVMSetTarget(part, LLVMGetTarget(module));
        LLVMSetDataLayout(part, LLVMGetDataLayoutStr(module));
        /* The linker takes a link-once function only if something refers to it. */
        FOR_EACH_FUNCTION(f, part) {
            if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage)
                LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
            if (ir_has_attribute(f, "noinline"))
                routine_mark(f);
        }
        if (!LLVMLinkModules2(module, part))
            return true;
    }
    text_printf(library->log, "error: the built-in library's %s/%.*s is damaged\n", library->folder,
                (int)file.length, file.start);
    return false;
}

/* A file that defines something the module lacks, or an empty span. */
static struct span next_file(const struct library *library, LLVMModuleRef module,
                             LLVMValueRef *wanted)
{
    for (*wanted = LLVMGetFirstFunction(module); *wanted; *wanted = LLVMGetNextFunction(*wanted)) {
        if (!is_wanted(*wanted))
            continue;
        struct span file = find_file(library, ir_name(*wanted));
        if (file.start)
            return file;
    }
    return (struct span){NULL, 0};
}

static bool link_files(const struct library *library, LLVMModuleRef module)
{
    for (;;) {
        LLVMValueRef wanted = NULL;
        struct span file = next_file(library, module, &wanted);
        if (!file.start)
            return true;
        OWNED char *symbol = alloc_string(ir_name(wanted));
        bool is_linked = link_file(library, file, module);
        if (is_linked && LLVMIsDeclaration(LLVMGetNamedFunction(module, symbol))) {
            text_printf(library->log, "error: the built-in library's index is wrong about %s\n",
                        symbol);
            is_linked = false;
        }
        if (!is_linked)
            return false;
    }
}

/* A program may define its own overload of a built-in. The library must not come to call that. Nor
 * may a function whose symbol is like an operation's be taken for it. */
static void set_overrides_aside(const struct library *library, LLVMModuleRef module)
{
    FOR_EACH_FUNCTION(f, module)
        if (!LLVMIsDeclaration(f) && LLVMGetFunctionCallConv(f) != LLVMSPIRKERNELCallConv &&
            (find_file(library, ir_name(f)).start || text_has_prefix(ir_name(f), "belay.")))
            ir_rename(f, "program.%s", ir_name(f));
}

/* "name" from "_Z4name...", and any other symbol as it is. */
static struct span source_name(const char *symbol)
{
    char *start = NULL;
    size_t length = text_has_prefix(symbol, "_Z") ? strtoul(symbol + 2, &start, 10) : 0;
    return length > 0 && length <= strlen(start) ? (struct span){start, length}
                                                 : (struct span){symbol, strlen(symbol)};
}

static void complain(LLVMValueRef function, LLVMValueRef user, const char *problem,
                     struct text *log)
{
    if (LLVMIsAInstruction(user) && LLVMGetDebugLocLine(user) > 0) {
        unsigned length = 0;
        const char *file = LLVMGetDebugLocFilename(user, &length);
        text_printf(log, "%.*s:%u:%u: ", (int)length, file, LLVMGetDebugLocLine(user),
                    LLVMGetDebugLocColumn(user));
    }
    struct span name = source_name(ir_name(function));
    text_printf(log, "error: function '%.*s' %s\n", (int)name.length, name.start, problem);
}

/* Hides a linked function, and makes its calls agree with it. */
static bool adopt(LLVMValueRef function, struct text *log)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    FOR_EACH_USE(use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call || LLVMGetCalledValue(call) != function)
            continue;
        if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function)) {
            complain(function, call, "is declared with another type than the built-in has", log);
            return false;
        }
        LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    }
    return true;
}

static bool finish(LLVMModuleRef module, struct text *log)
{
    bool is_complete = true;
    FOR_EACH_FUNCTION(f, module) {
        if (is_wanted(f)) {
            complain(f, LLVMGetUser(LLVMGetFirstUse(f)), "is called but never defined", log);
            is_complete = false;
        } else if (LLVMGetLinkage(f) == LLVMLinkOnceODRLinkage &&
                   LLVMGetFunctionCallConv(f) != LLVMSPIRKERNELCallConv) {
            is_complete &= adopt(f, log);
        }
    }
    return is_complete;
}

bool library_link(LLVMModuleRef module, struct text *log)
{
    struct library library = {.folder = install_path("builtins"), .log = log};
    if (!library.folder) {
        text_puts(log, "error: cannot find lib/belay, which holds the built-in library\n");
        return false;
    }
    library.index = read_file(&library, (struct span){"index", strlen("index")});
    bool is_linked = false;
    if (library.index) {
        printf_lower(module);
        set_overrides_aside(&library, module);
        is_linked = link_files(&library, module) && finish(module, log);
        LLVMDisposeMemoryBuffer(library.index);
    }
    free(library.folder);
    return is_linked;
}
