#include "compiler/front/translator.h"

#include <string.h>

#include "compiler/front/bitcode.h"
#include "compiler/front/tool.h"
#include "program/features.h"
#include "program/spirv.h"

LLVMModuleRef translator_read(struct job *job, struct bytes spirv)
{
    const char *path = features_spirv_translator();
    if (!path) {
        text_puts(&job->log, "error: SPIR-V needs the package llvm-spirv-15\n");
        return NULL;
    }
    struct text mended = {0};
    spirv_spell_out_zeros(spirv, &mended);
    struct tool translator = {0};
    TOOL_ADD(&translator, path, "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md",
             "-o", "-");
    TOOL_ADD(&translator, tool_share_bytes(&translator, bytes_of_text(&mended)));
    struct text bitcode = {0};
    if (!tool_run(&translator, &bitcode, &job->log))
        return NULL;
    LLVMModuleRef module = bitcode_read(job->context, bitcode.bytes, bitcode.length);
    if (module && strncmp(LLVMGetTarget(module), "spir64", strlen("spir64")) != 0) {
        text_puts(&job->log, "error: the SPIR-V module does not have 64-bit addresses\n");
        return NULL;
    }
    return module;
}
