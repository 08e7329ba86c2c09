#include "compiler/front/bitcode.h"

#include <string.h>

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>

#include "base/alloc.h"
#include "compiler/ir/linkage.h"

static void log_diagnostic(LLVMDiagnosticInfoRef info, void *log)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *description = LLVMGetDiagInfoDescription(info);
    text_printf(log, "error: %s\n", description);
    LLVMDisposeMessage(description);
}

LLVMContextRef bitcode_create_context(struct text *log)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, log_diagnostic, log);
    return context;
}

LLVMModuleRef bitcode_read(LLVMContextRef context, const void *bitcode, size_t size_bytes)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode, size_bytes, "program", false);
    LLVMModuleRef module = NULL;
    bool has_failed = LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return has_failed ? NULL : module;
}

static LLVMModuleRef read_lazily(LLVMContextRef context, const void *bitcode, size_t size_bytes)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode, size_bytes, "program", false);
    LLVMModuleRef module = NULL;
    return LLVMGetBitcodeModuleInContext2(context, buffer, &module) ? NULL : module;
}

/* LLVM's linker takes what is external, and reads any other function only when that is used. */
static LLVMModuleRef take_used(LLVMModuleRef whole)
{
    LLVMModuleRef part = LLVMModuleCreateWithNameInContext("program", LLVMGetModuleContext(whole));
    return LLVMLinkModules2(part, whole) ? NULL : part;
}

LLVMModuleRef bitcode_read_part(LLVMContextRef context, const void *bitcode, size_t size_bytes,
                                const char *root)
{
    LLVMModuleRef whole = read_lazily(context, bitcode, size_bytes);
    if (!whole)
        return NULL;
    FOR_EACH_FUNCTION(fn, whole)
        if (!LLVMIsDeclaration(fn))
            LLVMSetLinkage(fn, strcmp(ir_name(fn), root) == 0 ? LLVMExternalLinkage
                                                              : LLVMInternalLinkage);
    linkage_choose(whole);
    return take_used(whole);
}

LLVMModuleRef bitcode_read_reachable(LLVMContextRef context, const void *bitcode, size_t size_bytes)
{
    LLVMModuleRef whole = read_lazily(context, bitcode, size_bytes);
    if (!whole)
        return NULL;
    FOR_EACH_FUNCTION(fn, whole)
        if (!LLVMIsDeclaration(fn) && !bitcode_is_kernel(fn) &&
            LLVMGetLinkage(fn) == LLVMExternalLinkage)
            LLVMSetLinkage(fn, LLVMLinkOnceODRLinkage);
    return take_used(whole);
}

void bitcode_write(LLVMModuleRef module, struct text *out)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    text_append(out, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}

unsigned bitcode_get_metadata(LLVMValueRef fn, const char *kind, LLVMValueRef **operands)
{
    LLVMContextRef context = LLVMGetValueContext(fn);
    unsigned kind_id = LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind));
    size_t entry_count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(fn, &entry_count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < entry_count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind_id)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    *operands = (LLVMValueRef *)alloc_array(count, sizeof(LLVMValueRef));
    if (count)
        LLVMGetMDNodeOperands(node, *operands);
    return count;
}

bool bitcode_is_kernel(LLVMValueRef fn)
{
    return LLVMGetFunctionCallConv(fn) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(fn);
}

void bitcode_change_file(LLVMModuleRef module, const char *name, enum file_part part,
                         const char *value)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    FOR_EACH_FUNCTION(fn, module) {
        LLVMMetadataRef subprogram = LLVMGetSubprogram(fn);
        LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
        unsigned length = 0;
        const char *found = file ? LLVMDIFileGetFilename(file, &length) : "";
        if (length && length == strlen(name) && memcmp(found, name, length) == 0)
            LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, file), part,
                                         LLVMMDStringInContext2(context, value, strlen(value)));
    }
}

void bitcode_drop_unreachable(LLVMModuleRef module)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (LLVMValueRef fn = LLVMGetLastFunction(module), before; fn; fn = before) {
            before = LLVMGetPreviousFunction(fn);
            if (!LLVMGetFirstUse(fn) && !bitcode_is_kernel(fn)) {
                LLVMDeleteFunction(fn);
                has_dropped = true;
            }
        }
    }
}

static bool has_opaque_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMTargetExtTypeKind:
        return true;
    case LLVMArrayTypeKind:
        return has_opaque_type(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (has_opaque_type(LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default:
        return false;
    }
}

static bool module_has_opaque_type(LLVMModuleRef module)
{
    bool is_found = false;
    FOR_EACH_FUNCTION(fn, module) {
        FOR_EACH_PARAM(param, fn)
            is_found |= has_opaque_type(LLVMTypeOf(param));
        FOR_EACH_BLOCK(block, fn)
            FOR_EACH_INST_IN(inst, block)
                is_found |= has_opaque_type(LLVMIsAAllocaInst(inst) ? LLVMGetAllocatedType(inst)
                                                                    : LLVMTypeOf(inst));
    }
    return is_found;
}

static const char *pointer_for(const char *type_name)
{
    static const struct {
        const char *prefix, *pointer;
    } rows[] = {
        {"Image", "ptr addrspace(1)"},
        {"Pipe", "ptr addrspace(1)"},
        {"Sampler", "ptr addrspace(2)"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        if (strncmp(type_name, rows[i].prefix, strlen(rows[i].prefix)) == 0)
            return rows[i].pointer;
    return "ptr";
}

/* LLVM prints a quote inside a string as \22, so one that ends in "target(" is the only text of the
 * user's that could match, and what follows a closing quote is never "spirv.". */
static void replace_opaque_types(const char *ir, struct text *out)
{
    static const char opening[] = "target(\"spirv.";
    const char *start;
    const char *end;
    while ((start = strstr(ir, opening)) && (end = strchr(start, ')'))) {
        text_append(out, ir, (size_t)(start - ir));
        text_puts(out, pointer_for(start + strlen(opening)));
        ir = end + 1;
    }
    text_puts(out, ir);
}

/* The C API cannot change a value's type, so this goes through the textual form. */
LLVMModuleRef bitcode_lower_opaque_types(LLVMModuleRef module, struct text *log)
{
    if (!module_has_opaque_type(module))
        return module;
    LLVMContextRef context = LLVMGetModuleContext(module);
    char *printed = LLVMPrintModuleToString(module);
    OWNED struct text ir = {0};
    replace_opaque_types(printed, &ir);
    LLVMDisposeMessage(printed);
    LLVMDisposeModule(module);

    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text_string(&ir), ir.length, "program", true);
    char *error = NULL;
    if (LLVMParseIRInContext2(context, buffer, &module, &error)) {
        text_printf(log, "error: %s\n", error);
        LLVMDisposeMessage(error);
        module = NULL;
    }
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}
