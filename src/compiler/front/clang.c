#include "compiler/front/clang.h"

#include <jansson.h>
#include <regex.h>
#include <unistd.h>

#include "compiler/front/bitcode.h"
#include "compiler/front/includes.h"
#include "compiler/front/nesting.h"
#include "compiler/front/tool.h"
#include "program/container.h"
#include "program/features.h"

/* The working folder, as Clang is to call it. Its overlay cancels ".." against the name before it,
 * so the real name would let "../a.h" stand for another embedded header, or for none. */
#define WORKING_FOLDER "/proc/self/root/proc/self/root/proc/self/cwd"

static const char *const language_flags[] = {
    "-cc1", "-triple", "spir64-unknown-unknown", "-x", "cl", "-o", "-", "-disable-free",
    "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", BELAY_CLANG_HEADERS,
    "-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info",
    "-fdebug-compilation-dir=.", "-ferror-limit", "20", "-Wno-unknown-warning-option",
    "-working-directory", WORKING_FOLDER,
    /* Clang would object to the enabling of most extensions that the device offers. */
    "-Wno-ignored-pragmas",
    /* Valgrind 3.19 cannot read Clang's DWARF 5, and complains of every kernel. */
    "-dwarf-version=4",
    /* At -O0 Clang would leave out inline functions and loop hints, and mark the rest optnone. */
    "-O2", "-disable-llvm-passes", "-disable-lifetime-markers",
    /* Whatever reads the bitcode verifies it. */
    "-disable-llvm-verifier",
    /* A faulty kernel must keep its fault until the checks have been added. Signed arithmetic
     * keeps its `nsw` for one of them, and wraps once remove_poison has dropped that. */
    "-fno-finite-loops", "-fwrapv-pointer", "-relaxed-aliasing", "-fno-delete-null-pointer-checks",
    "-no-enable-noundef-analysis",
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

/* Clang leaves two memory scopes out of OpenCL C 2.0. This device shares memory with no other. */
static void complete_language(struct tool *clang, const struct options *options,
                              bool adds_sub_groups)
{
    const char *language = "";
    ARRAY_FOR_EACH(word, &options->clang_args)
        language = strncmp(*word, "-cl-std=", strlen("-cl-std=")) ? language : *word;
    if (strcmp(language, "-cl-std=CL2.0") != 0)
        return;
    TOOL_ADD(clang, "-Dmemory_scope_all_svm_devices=memory_scope_device");
    if (adds_sub_groups)
        TOOL_ADD(clang, "-D__opencl_c_subgroups=1");
}

static void add_options(struct tool *clang, const struct options *options)
{
    TOOL_ADD(clang, options->flags & (OPTION_DEBUG | OPTION_DECLARATIONS)
                        ? "-debug-info-kind=standalone"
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
    const char *path = *name == '/' ? name : text_format(WORKING_FOLDER "/%s", name);
    json_t *root = json_pack("{s:s, s:s, s:s}", "type", "file", "name", path, "external-contents",
                             tool_share_bytes(clang, contents));
    return json_array_append_new(roots, root) == 0;
}

static void gather_file(const char *name, struct bytes file, struct text *sources)
{
    /* Of two headers with one name, the first counts. */
    if (!container_find_file(bytes_of_text(sources), name).data)
        container_put_file(sources, CONTAINER_FILE, name,
                           without_debris(record_get(file, FILE_BYTES)));
}

static void gather_sources(struct bytes request, bool is_renamed, struct text *sources)
{
    struct bytes source = record_get(request, REQUEST_SOURCE);
    gather_file(is_renamed ? PROGRAM_SOURCE_NAME "#1" : record_get(source, FILE_NAME).data, source,
                sources);
    for (struct bytes header; record_next(&request, REQUEST_HEADER, &header);)
        gather_file(record_get(header, FILE_NAME).data, header, sources);
}

static struct bytes write_prelude(const char *dialect, bool is_sealed)
{
    struct text prelude = {0};
    text_puts(&prelude, "#pragma clang system_header\n");
    /* Drivers of the day allowed `static` in OpenCL C 1.0 and 1.1. */
    text_puts(&prelude, "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n");
    define_foreign_macros(dialect, &prelude);
    if (is_sealed)
        includes_forbid_surroundings(&prelude);
    return bytes_of_text(&prelude);
}

/* Lays the prelude, the source and the embedded headers over the disk. */
static bool add_sources(struct tool *clang, struct bytes prelude, struct bytes sources,
                        struct text *log)
{
    static const char prelude_path[] = BELAY_CLANG_HEADERS "/belay-prelude.h";
    json_t *roots = json_array();
    add_virtual_file(clang, roots, prelude_path, prelude);
    for (struct bytes rest = sources, file; record_next(&rest, CONTAINER_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        if (!add_virtual_file(clang, roots, name, record_get(file, FILE_BYTES))) {
            text_printf(log, "error: the file name '%s' is not UTF-8\n", name);
            return false;
        }
    }
    char *overlay = json_dumps(
        json_pack("{s:i, s:b, s:o}", "version", 0, "use-external-names", false, "roots", roots), 0);
    const char *overlay_path = tool_share_bytes(clang, (struct bytes){overlay, strlen(overlay)});
    const char *name = record_get(record_get(sources, CONTAINER_FILE), FILE_NAME).data;
    TOOL_ADD(clang, "-ivfsoverlay", overlay_path, "-include", prelude_path, "-main-file-name", name,
             name);
    return true;
}

/* Clang names its other limits itself. */
static void name_limit(struct text *log)
{
    if (strstr(text_string(log), "error: #include nested too deeply"))
        text_puts(log, "note: the limit is 200 levels of #include\n");
}

/* Every Clang fails on `event_t events[4] = {0}`, and so does every driver that is built on one. */
static void name_known_crash(struct bytes sources, struct text *log)
{
    regex_t zeroed_events;
    if (!strstr(text_string(log), "clang died of") ||
        regcomp(&zeroed_events, "event_t[^;(){}]*][[:space:]]*=[[:space:]{]*0", REG_EXTENDED))
        return;
    for (struct bytes file; record_next(&sources, CONTAINER_FILE, &file);)
        if (!regexec(&zeroed_events, record_get(file, FILE_BYTES).data, 0, NULL, 0))
            text_printf(log,
                        "note: Clang fails on a 0 in the initialiser of an array of event_t, which "
                        "%s has: write {} for all zeros, or name a variable that is 0\n",
                        record_get(file, FILE_NAME).data);
    regfree(&zeroed_events);
}

/* One run of Clang. */
struct attempt {
    bool is_sealed; /* it fails if the program asks for the time, or whether a file exists */
    /* The sub-group extensions are offered in every language, and all rest on the functions that
     * only OpenCL C 3.0 declares by itself. */
    bool adds_sub_groups;
    bool is_renamed; /* the source leaves its name to a file that it includes */
    bool only_preprocesses;
    struct text sources, output, included, log;
};

static bool run_clang(const struct job *job, const struct options *options, struct attempt *attempt)
{
    gather_sources(job->request, attempt->is_renamed, &attempt->sources);
    struct bytes sources = bytes_of_text(&attempt->sources);
    const char *dialect = record_get(job->request, REQUEST_DIALECT).data;
    struct tool clang = {0};
    TOOL_ADD(&clang, BELAY_CLANG);
    tool_add_words(&clang, language_flags, COUNT(language_flags));
    TOOL_ADD(&clang, attempt->only_preprocesses ? "-E" : "-emit-llvm-bc");
    add_features(&clang, dialect);
    if (attempt->adds_sub_groups)
        TOOL_ADD(&clang, "-D__opencl_subgroup_builtins=1");
    if (!*dialect)
        complete_language(&clang, options, attempt->adds_sub_groups);
    /* Before the options, so that the prelude comes before any file that they include. */
    if (!add_sources(&clang, write_prelude(dialect, attempt->is_sealed), sources, &attempt->log))
        return false;
    add_options(&clang, options);
    int listing = tool_create_file();
    TOOL_ADD(&clang, "-sys-header-deps", "-fshow-skipped-includes", "-header-include-file",
             tool_share_fd(&clang, listing));
    bool is_compiled = tool_run(&clang, &attempt->output, &attempt->log);
    tool_read_file(listing, &attempt->included);
    for (size_t i = 1; i < clang.fds.count; i++)
        close(clang.fds.items[i]);
    return is_compiled;
}

/* Whether the attempt went wrong through what Belay added. It is then set up again without that: a
 * program may use __TIME__, have a get_sub_group_id() of its own, or include a "program.cl". */
static bool relent(struct attempt *attempt, bool is_compiled)
{
    const char *log = is_compiled ? "" : text_string(&attempt->log);
    bool unseals = attempt->is_sealed && strstr(log, "use a poisoned identifier");
    bool drops_sub_groups = attempt->adds_sub_groups &&
                            strstr(log, "previous implicit declaration") &&
                            strstr(log, "sub_group");
    /* The prelude is always listed first. */
    const char *included = text_string(&attempt->included);
    bool renames =
        !attempt->is_renamed &&
        container_find_file(bytes_of_text(&attempt->sources), PROGRAM_SOURCE_NAME).data &&
        (strstr(included, "\n" PROGRAM_SOURCE_NAME "\n") ||
         strstr(included, "\n./" PROGRAM_SOURCE_NAME "\n"));
    if (!unseals && !drops_sub_groups && !renames)
        return false;
    *attempt = (struct attempt){.is_sealed = attempt->is_sealed && !unseals,
                                .adds_sub_groups = attempt->adds_sub_groups && !drops_sub_groups,
                                .is_renamed = attempt->is_renamed || renames};
    return true;
}

static bool seems_too_nested(struct bytes request)
{
    OWNED struct text sources = {0}, ignored = {0};
    gather_sources(request, false, &sources);
    bool is_within = true;
    for (struct bytes rest = bytes_of_text(&sources), file;
         is_within && record_next(&rest, CONTAINER_FILE, &file);)
        is_within = nesting_is_within_limits(record_get(file, FILE_BYTES).data, &ignored);
    return !is_within;
}

/* The preprocessor has the last word, since it may skip the text. A run of its own would slow every
 * build down, so it is asked only if the source as written is past a limit. */
static bool is_too_nested(struct job *job, const struct options *options)
{
    struct attempt attempt = {.only_preprocesses = true};
    return seems_too_nested(job->request) && run_clang(job, options, &attempt) &&
           !nesting_is_within_limits(text_string(&attempt.output), &job->log);
}

bool clang_compile(struct job *job, const struct options *options, struct text *sources,
                   struct text *bitcode)
{
    /* If the folder is out of reach, so are the headers in it. */
    bool is_repeatable = !chdir(record_get(job->request, REQUEST_FOLDER).data);
    if (is_too_nested(job, options))
        return false;
    struct inclusion inclusion = {.options = options, .sources = sources, .reply = &job->reply};
    clock_gettime(CLOCK_REALTIME, &inclusion.start);
    struct attempt attempt = {.is_sealed = true, .adds_sub_groups = true};
    bool is_compiled;
    do
        is_compiled = run_clang(job, options, &attempt);
    while (relent(&attempt, is_compiled));
    *sources = attempt.sources;
    text_append(&job->log, attempt.log.bytes, attempt.log.length);
    if (!is_compiled) {
        name_limit(&job->log);
        name_known_crash(bytes_of_text(sources), &job->log);
        return false;
    }
    is_repeatable &= includes_record(&inclusion, text_take(&attempt.included));
    record_put_number(&job->reply, REPLY_IS_VOLATILE, !is_repeatable || !attempt.is_sealed);
    *bitcode = attempt.output;
    return true;
}

/* In C an inline function without an extern declaration has no body of its own to call. Kernels are
 * written as if it had. */
static void keep_inline_functions(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION(fn, module)
        if (LLVMGetLinkage(fn) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(fn, LLVMLinkOnceODRLinkage);
}

LLVMModuleRef clang_adapt(LLVMModuleRef module, struct text *log)
{
    if (!module)
        return NULL;
    keep_inline_functions(module);
    return bitcode_lower_opaque_types(module, log);
}
