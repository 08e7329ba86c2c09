/* Building and linking. Both end in a container. */
#include <llvm-c/Linker.h>

#include "compiler/front/bitcode.h"
#include "compiler/front/clang.h"
#include "compiler/front/describe.h"
#include "compiler/front/translator.h"
#include "program/container.h"

static bool finish(struct job *job, LLVMModuleRef module, enum program_type type, unsigned flags,
                   struct text *body)
{
    struct text bitcode = {0};
    bitcode_write(module, &bitcode);
    record_put_record(body, CONTAINER_BITCODE, &bitcode);
    record_put_number(body, CONTAINER_TYPE, type);
    record_put(body, CONTAINER_OPTIONS, record_get(job->request, REQUEST_OPTIONS));
    record_put_number(body, CONTAINER_IS_UNOPTIMISED, (flags & OPTION_UNOPTIMISED) != 0);
    record_put_number(body, CONTAINER_IS_FOR_DEBUGGING, (flags & OPTION_DEBUG) != 0);
    if (type == PROGRAM_EXECUTABLE && !describe_program(module, body, &job->log))
        return false;
    container_seal(bytes_of_text(body), &job->output);
    return true;
}

static bool read_options(struct job *job, enum option_step step, struct options *options)
{
    const char *string = record_get(job->request, REQUEST_OPTIONS).data;
    return options_parse(string, step, options, &job->log) == BUILD_OK;
}

bool job_build(struct job *job)
{
    struct options options;
    if (!read_options(job, STEP_COMPILE, &options))
        return false;
    struct text body = {0};
    struct bytes spirv = record_get(job->request, REQUEST_SPIRV);
    LLVMModuleRef module =
        spirv.size ? translator_read(job, spirv) : clang_compile(job, &options, &body);
    enum program_type type = (enum program_type)record_get_number(job->request, REQUEST_TYPE);
    return module && finish(job, module, type, options.flags, &body);
}

static const char *unused_name(const char *name, struct bytes input, struct bytes body)
{
    for (size_t number = record_count(body, CONTAINER_FILE) + 1;; number++) {
        const char *numbered = text_format("%s#%zu", name, number);
        if (!container_find_file(input, numbered).data && !container_find_file(body, numbered).data)
            return numbered;
    }
}

/* Every object calls its source by the same name, but a report must quote the right one. */
static void adopt_files(struct bytes input, LLVMModuleRef module, struct text *body)
{
    for (struct bytes rest = input, file; record_next(&rest, CONTAINER_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        struct bytes contents = record_get(file, FILE_BYTES);
        struct bytes taken = container_find_file(bytes_of_text(body), name);
        if (!taken.data) {
            container_put_file(body, CONTAINER_FILE, name, contents);
        } else if (!bytes_are_equal(taken, contents)) {
            const char *new_name = unused_name(name, input, bytes_of_text(body));
            container_put_file(body, CONTAINER_FILE, new_name, contents);
            bitcode_change_file(module, name, FILE_PART_NAME, new_name);
        }
    }
}

/* A context shares equal metadata between its modules, so files are renamed in one of their own. */
static LLVMModuleRef read_input(struct job *job, struct bytes input, struct text *body)
{
    struct bytes stored = record_get(input, CONTAINER_BITCODE);
    LLVMContextRef scratch = bitcode_create_context(&job->log);
    LLVMModuleRef module = bitcode_read(scratch, stored.data, stored.size);
    if (!module)
        return NULL;
    adopt_files(input, module, body);
    struct text bitcode = {0};
    bitcode_write(module, &bitcode);
    LLVMContextDispose(scratch);
    module = bitcode_read(job->context, bitcode.bytes, bitcode.length);
    text_free(&bitcode);
    return module;
}

/* The linker drops what nothing has used yet, but a later object may call an inline function. */
static void keep_unused_functions(LLVMModuleRef module)
{
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        if (LLVMGetLinkage(fn) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(fn, LLVMWeakODRLinkage);
}

bool job_link(struct job *job)
{
    struct options options;
    if (!read_options(job, STEP_LINK, &options))
        return false;
    struct text body = {0};
    LLVMModuleRef linked = NULL;
    struct bytes rest = job->request;
    for (struct bytes binary; record_next(&rest, REQUEST_BINARY, &binary);) {
        struct program *input;
        if (program_from_binary(binary.data, binary.size, &input, &job->log) != BUILD_OK)
            return false;
        if (record_get_number(container_body(input), CONTAINER_IS_UNOPTIMISED))
            options.flags |= OPTION_UNOPTIMISED;
        if (record_get_number(container_body(input), CONTAINER_IS_FOR_DEBUGGING))
            options.flags |= OPTION_DEBUG;
        LLVMModuleRef module = read_input(job, container_body(input), &body);
        program_destroy(input);
        if (!module)
            return false;
        keep_unused_functions(module);
        if (!linked)
            linked = module;
        else if (LLVMLinkModules2(linked, module))
            return false;
    }
    if (!linked) {
        text_puts(&job->log, "error: there is nothing to link\n");
        return false;
    }
    bool is_library = options.flags & OPTION_CREATE_LIBRARY;
    return finish(job, linked, is_library ? PROGRAM_LIBRARY : PROGRAM_EXECUTABLE, options.flags,
                  &body);
}
