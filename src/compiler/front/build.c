/* Building and linking. Both end in a container. */
#include <llvm-c/Linker.h>

#include "base/alloc.h"
#include "compiler/front/bitcode.h"
#include "compiler/front/clang.h"
#include "compiler/front/describe.h"
#include "compiler/front/translator.h"
#include "program/container.h"

/* What a build or a link gathers. */
struct draft {
    unsigned flags;
    bool shares_sources; /* the application gave -g */
    struct text body, sources;
};

static void start_body(struct job *job, struct text *bitcode, enum program_type type,
                       struct draft *draft)
{
    struct text *body = &draft->body;
    record_put_record(body, CONTAINER_BITCODE, bitcode);
    record_put_number(body, CONTAINER_TYPE, type);
    record_put_number(body, CONTAINER_IS_UNOPTIMISED, (draft->flags & OPTION_UNOPTIMISED) != 0);
    record_put_number(body, CONTAINER_IS_FOR_DEBUGGING, (draft->flags & OPTION_DEBUG) != 0);
    if (draft->shares_sources)
        record_put(body, CONTAINER_OPTIONS, record_get(job->request, REQUEST_OPTIONS));
    struct digest key = digest_of(bytes_of_text(&draft->sources));
    record_put(body, CONTAINER_SOURCES_KEY, (struct bytes){(const char *)&key, sizeof key});
    record_put(&job->reply, REPLY_SOURCES, bytes_of_text(&draft->sources));
}

static bool finish(struct job *job, LLVMModuleRef module, enum program_type type,
                   struct draft *draft)
{
    struct text bitcode = {0};
    if (type == PROGRAM_EXECUTABLE)
        bitcode_drop_unreachable(module);
    bitcode_write(module, &bitcode);
    start_body(job, &bitcode, type, draft);
    if (type == PROGRAM_EXECUTABLE && !describe_program(module, &draft->body, &job->log))
        return false;
    container_seal(bytes_of_text(&draft->body), &job->output);
    return true;
}

/* An object is not even read until it is linked, which may take only a small part of it. */
static bool finish_from_clang(struct job *job, struct text *bitcode, enum program_type type,
                              struct draft *draft)
{
    if (type == PROGRAM_OBJECT) {
        start_body(job, bitcode, type, draft);
        container_seal(bytes_of_text(&draft->body), &job->output);
        return true;
    }
    LLVMModuleRef module =
        clang_adapt(bitcode_read(job->context, bitcode->bytes, bitcode->length), &job->log);
    return module && finish(job, module, type, draft);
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
    struct draft draft = {.shares_sources = options.flags & OPTION_DEBUG};
    /* The kernels of a program that cannot be edited must show their variables too. */
    if (record_get_number(job->request, REQUEST_IS_UNDER_GDB))
        options.flags |= OPTION_DEBUG | OPTION_UNOPTIMISED;
    draft.flags = options.flags;
    if (record_get_number(job->request, REQUEST_NEEDS_DECLARATIONS))
        options.flags |= OPTION_DECLARATIONS;
    struct bytes spirv = record_get(job->request, REQUEST_SPIRV);
    struct text bitcode = {0};
    LLVMModuleRef module = spirv.size ? translator_read(job, spirv) : NULL;
    if (spirv.size ? !module : !clang_compile(job, &options, &draft.sources, &bitcode))
        return false;
    if (draft.shares_sources)
        text_append(&draft.body, draft.sources.bytes, draft.sources.length);
    enum program_type type = (enum program_type)record_get_number(job->request, REQUEST_TYPE);
    return module ? finish(job, module, type, &draft)
                  : finish_from_clang(job, &bitcode, type, &draft);
}

/* An object or a library that is being linked. */
struct input {
    struct bytes body;
    struct text sources;
};

static const char *unused_name(const char *name, struct bytes own, struct bytes taken)
{
    for (size_t number = record_count(taken, CONTAINER_FILE) + 1;; number++) {
        const char *numbered = text_format("%s#%zu", name, number);
        if (!container_find_file(own, numbered).data && !container_find_file(taken, numbered).data)
            return numbered;
    }
}

/* Someone else's binary comes without its text. Its files count as empty, so that they keep names
 * of their own and no other object's lines are quoted for them. */
static void add_unknown_files(LLVMModuleRef module, struct text *sources)
{
    FOR_EACH_FUNCTION(fn, module) {
        unsigned length = 0;
        const char *file = LLVMGetDebugLocFilename(fn, &length);
        OWNED char *name = length ? alloc_copy(file, length) : NULL;
        if (name && !container_find_file(bytes_of_text(sources), name).data)
            container_put_file(sources, CONTAINER_FILE, name, (struct bytes){"", 0});
    }
}

/* Every object calls its source by the same name, but a report must quote the right one. */
static void adopt_files(const struct input *input, LLVMModuleRef module, struct draft *draft)
{
    struct bytes own = bytes_of_text(&input->sources);
    bool is_for_debugging = record_get_number(input->body, CONTAINER_IS_FOR_DEBUGGING);
    for (struct bytes rest = own, file; record_next(&rest, CONTAINER_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data, *new_name = name;
        struct bytes contents = record_get(file, FILE_BYTES);
        struct bytes taken = container_find_file(bytes_of_text(&draft->sources), name);
        if (taken.size && bytes_are_equal(taken, contents))
            continue;
        if (taken.data) {
            new_name = unused_name(name, own, bytes_of_text(&draft->sources));
            bitcode_change_file(module, name, FILE_PART_NAME, new_name);
        }
        container_put_file(&draft->sources, CONTAINER_FILE, new_name, contents);
        if (is_for_debugging && container_find_file(input->body, name).data)
            container_put_file(&draft->body, CONTAINER_FILE, new_name, contents);
    }
}

/* A context shares equal metadata between its modules, so the files of all inputs but the first are
 * renamed in one of their own. */
static LLVMModuleRef read_input(struct job *job, struct bytes body, struct bytes sources,
                                struct draft *draft, bool is_first)
{
    struct bytes stored = record_get(body, CONTAINER_BITCODE);
    bool is_whole_program =
        !(draft->flags & OPTION_CREATE_LIBRARY) && record_count(job->request, REQUEST_BINARY) == 1;
    LLVMContextRef context = is_first ? job->context : bitcode_create_context(&job->log);
    LLVMModuleRef module = (is_whole_program ? bitcode_read_reachable
                                             : bitcode_read)(context, stored.data, stored.size);
    module = clang_adapt(module, &job->log);
    if (!module)
        return NULL;
    struct input input = {.body = body};
    text_append(&input.sources, sources.data, sources.size);
    add_unknown_files(module, &input.sources);
    adopt_files(&input, module, draft);
    text_free(&input.sources);
    if (is_first)
        return module;
    OWNED struct text bitcode = {0};
    bitcode_write(module, &bitcode);
    LLVMContextDispose(context);
    module = bitcode_read(job->context, bitcode.bytes, bitcode.length);
    return module;
}

/* The linker drops what nothing has used yet, but a later object may call an inline function. */
static void keep_unused_functions(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION(fn, module)
        if (LLVMGetLinkage(fn) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(fn, LLVMWeakODRLinkage);
}

bool job_link(struct job *job)
{
    struct options options;
    if (!read_options(job, STEP_LINK, &options))
        return false;
    struct draft draft = {.flags = options.flags};
    LLVMModuleRef linked = NULL;
    struct bytes rest = job->request;
    for (struct bytes binary; record_next(&rest, REQUEST_BINARY, &binary);) {
        struct program *input;
        if (program_from_binary(binary.data, binary.size, &input, &job->log) != BUILD_OK)
            return false;
        if (record_get_number(container_body(input), CONTAINER_IS_UNOPTIMISED))
            draft.flags |= OPTION_UNOPTIMISED;
        if (record_get_number(container_body(input), CONTAINER_IS_FOR_DEBUGGING))
            draft.flags |= OPTION_DEBUG;
        LLVMModuleRef module = read_input(job, container_body(input),
                                          record_get(rest, REQUEST_SOURCES), &draft, !linked);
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
    return finish(job, linked, is_library ? PROGRAM_LIBRARY : PROGRAM_EXECUTABLE, &draft);
}
