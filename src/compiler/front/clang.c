#include "compiler/front/clang.h"

#include <jansson.h>
#include <unistd.h>

#include "compiler/front/bitcode.h"
#include "compiler/front/includes.h"
#include "compiler/front/tool.h"
#include "program/container.h"
#include "program/features.h"

static const char *const language_flags[] = {
    "-cc1", "-triple", "spir64-unknown-unknown", "-x", "cl", "-emit-llvm-bc", "-o", "-",
    "-disable-free", "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", BELAY_CLANG_HEADERS,
    "-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info",
    "-fdebug-compilation-dir=.", "-dwarf-version=5", "-ferror-limit", "20",
    "-Wno-unknown-warning-option",
    /* At -O0 Clang would leave out inline functions and loop hints, and mark the rest optnone. */
    "-O2", "-disable-llvm-passes", "-disable-lifetime-markers",
    /* A faulty kernel must keep its fault until the checks have been added. */
    "-fno-finite-loops", "-fwrapv", "-fwrapv-pointer", "-relaxed-aliasing",
    "-fno-delete-null-pointer-checks", "-no-enable-noundef-analysis",
    /* SPIR is only our vehicle: programs must not choose code for it. */
    "-U__SPIR", "-U__SPIR__", "-U__SPIR64", "-U__SPIR64__", "-D__OPENCL_VERSION__=300",
    "-D__IMAGE_SUPPORT__=1"};

/* Recent Clangs reject these; other drivers, and so the programs written for them, do not. */
static const char *const lenient_flags[] = {"-Wno-error=incompatible-pointer-types",
                                            "-Wno-error=int-conversion", "-Wno-error=implicit-int",
                                            "-Wno-error=return-mismatch"};

/* Clang needs only the names of another device's extensions; their macros are in the prelude. */
static void add_foreign_features(struct tool *clang, const char *dialect, struct text *enabled)
{
    for (const char *line = dialect; *line; line += strcspn(line, "\n") + 1) {
        int length = (int)strcspn(line, "=\n");
        if (line[length] == '=' && (!strncmp(line, "cl_", 3) || !strncmp(line, "__opencl_c_", 11)))
            text_printf(enabled, ",+%.*s", length, line);
    }
    TOOL_ADD(clang, text_take(enabled));
}

static void define_foreign_macros(const char *dialect, struct text *prelude)
{
    for (const char *line = dialect; *line; line += strcspn(line, "\n") + 1) {
        int length = (int)strcspn(line, "=\n"),
            value_length = (int)strcspn(line, "\n") - length - 1;
        text_printf(prelude, "#undef %.*s\n", length, line);
        if (value_length >= 0)
            text_printf(prelude, "#define %.*s %.*s\n", length, line, value_length,
                        line + length + 1);
    }
}

static void add_features(struct tool *clang, const char *dialect)
{
    struct text enabled = {0};
    text_puts(&enabled, "-cl-ext=-all,+__cl_clang_non_portable_kernel_param_types,"
                        "+cl_clang_storage_class_specifiers");
    if (*dialect) {
        add_foreign_features(clang, dialect, &enabled);
        return;
    }
    struct feature_list extensions = features_extensions();
    for (size_t i = 0; i < extensions.count; i++) {
        text_printf(&enabled, ",+%s", extensions.items[i].name);
        /* Clang defines only those that it knows. */
        TOOL_ADD(clang, text_format("-D%s=1", extensions.items[i].name));
    }
    struct feature_list language = features_language();
    for (size_t i = 0; i < language.count; i++)
        text_printf(&enabled, ",+%s", language.items[i].name);
    TOOL_ADD(clang, text_take(&enabled));
}

static void add_options(struct tool *clang, const struct options *options)
{
    TOOL_ADD(clang, options->flags & OPTION_DEBUG ? "-debug-info-kind=standalone"
                                                  : "-debug-info-kind=line-tables-only");
    if (!(options->flags & OPTION_WARNINGS_ARE_ERRORS))
        tool_add_words(clang, lenient_flags, COUNT(lenient_flags));
    tool_add_words(clang, options->clang_args.items, options->clang_args.count);
    TOOL_ADD(clang, "-I.");
    ARRAY_FOR_EACH(folder, &options->include_folders)
        TOOL_ADD(clang, text_format("-I%s", *folder));
}

/* Programs count the final NUL in a string's length, and join files that each start with a
 * byte-order mark. Neither is text. */
static struct bytes without_debris(struct bytes source)
{
    static const char mark[] = "\xef\xbb\xbf";
    struct text clean = {0};
    char last = '\n';
    for (size_t i = 0; i < source.size; i++) {
        if (last == '\n' && strncmp(source.data + i, mark, strlen(mark)) == 0) {
            i += strlen(mark) - 1;
        } else if (source.data[i]) {
            last = source.data[i];
            text_append(&clean, &last, 1);
        }
    }
    return bytes_of_text(&clean);
}

static bool add_virtual_file(struct tool *clang, json_t *roots, const char *name,
                             struct bytes contents)
{
    json_t *root = json_pack("{s:s, s:s, s:s}", "type", "file", "name", name, "external-contents",
                             tool_share_bytes(clang, contents));
    return json_array_append_new(roots, root) == 0;
}

static bool add_source(struct tool *clang, json_t *roots, struct bytes file, struct text *body,
                       struct text *log)
{
    const char *name = record_get(file, FILE_NAME).data;
    if (container_find_file(bytes_of_text(body), name).data)
        return true; /* of two headers with one name, the first counts */
    struct bytes contents = without_debris(record_get(file, FILE_BYTES));
    container_put_file(body, CONTAINER_FILE, name, contents);
    if (add_virtual_file(clang, roots, name, contents))
        return true;
    text_printf(log, "error: the file name '%s' is not UTF-8\n", name);
    return false;
}

/* Lays the source and the embedded headers over the working folder. */
static bool add_sources(struct tool *clang, struct job *job, struct text *body)
{
    /* Drivers of the day allowed `static` in OpenCL C 1.0 and 1.1. */
    struct text prelude = {0};
    text_puts(&prelude, "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n");
    define_foreign_macros(record_get(job->request, REQUEST_DIALECT).data, &prelude);
    static const char prelude_path[] = BELAY_CLANG_HEADERS "/belay-prelude.h";
    json_t *roots = json_array();
    add_virtual_file(clang, roots, prelude_path, bytes_of_text(&prelude));
    struct bytes rest = job->request;
    struct bytes source = record_get(rest, REQUEST_SOURCE);
    bool is_added = add_source(clang, roots, source, body, &job->log);
    for (struct bytes header; is_added && record_next(&rest, REQUEST_HEADER, &header);)
        is_added = add_source(clang, roots, header, body, &job->log);
    if (!is_added)
        return false;
    char *overlay = json_dumps(
        json_pack("{s:i, s:b, s:o}", "version", 0, "use-external-names", false, "roots", roots), 0);
    const char *overlay_path = tool_share_bytes(clang, (struct bytes){overlay, strlen(overlay)});
    const char *name = record_get(source, FILE_NAME).data;
    TOOL_ADD(clang, "-ivfsoverlay", overlay_path, "-include", prelude_path, "-main-file-name", name,
             name);
    return true;
}

/* In C an inline function without an extern declaration has no body of its own to call. Kernels are
 * written as if it had. */
static void keep_inline_functions(LLVMModuleRef module)
{
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        if (LLVMGetLinkage(fn) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(fn, LLVMLinkOnceODRLinkage);
}

/* Clang names its other limits itself. */
static void name_limit(struct text *log)
{
    if (strstr(text_string(log), "error: #include nested too deeply"))
        text_puts(log, "note: the limit is 200 levels of #include\n");
}

LLVMModuleRef clang_compile(struct job *job, const struct options *options, struct text *body)
{
    /* If the folder is out of reach, so are the headers in it. */
    if (chdir(record_get(job->request, REQUEST_FOLDER).data))
        record_put_number(&job->reply, REPLY_IS_VOLATILE, true);
    struct tool clang = {0};
    TOOL_ADD(&clang, BELAY_CLANG);
    tool_add_words(&clang, language_flags, COUNT(language_flags));
    add_features(&clang, record_get(job->request, REQUEST_DIALECT).data);
    add_options(&clang, options);
    int listing = tool_create_file();
    TOOL_ADD(&clang, "-sys-header-deps", "-header-include-file", tool_share_fd(&clang, listing));
    if (!add_sources(&clang, job, body))
        return NULL;

    struct inclusion inclusion = {.options = options, .body = body, .reply = &job->reply};
    clock_gettime(CLOCK_REALTIME, &inclusion.start);
    struct text bitcode = {0};
    tool_start(&clang);
    if (!tool_finish(&clang, &bitcode, &job->log)) {
        name_limit(&job->log);
        return NULL;
    }
    struct text included = {0};
    tool_read_file(listing, &included);
    includes_record(&inclusion, text_take(&included));

    LLVMModuleRef module = bitcode_read(job->context, bitcode.bytes, bitcode.length);
    if (!module)
        return NULL;
    keep_inline_functions(module);
    return bitcode_lower_opaque_types(module, &job->log);
}
