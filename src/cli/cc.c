/* `belay cc`: builds a file, and says for each kernel which path it takes and why. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/commands.h"
#include "program/limits.h"
#include "program/native.h"

static const char usage[] =
    "Usage: belay cc FILE.cl [BUILD OPTIONS]\n"
    "\n"
    "Builds an OpenCL C or SPIR-V file as clBuildProgram would, and says for each kernel\n"
    "whether it takes the vector path or the scalar one, and why.\n"
    "\n"
    "Example: belay cc blur.cl -cl-std=CL3.0 -DRADIUS=3 -I include\n";

/* The shell has split the words already, so none may be split again. */
static char *join_options(char **words)
{
    struct text options = {0};
    for (size_t i = 0; words[i]; i++) {
        text_puts(&options, i ? " \"" : "\"");
        for (const char *c = words[i]; *c; c++)
            text_printf(&options, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        text_puts(&options, "\"");
    }
    return text_take(&options);
}

static bool explain_kernels(const struct program *program, struct text *log)
{
    struct variant variant = {.flags = VARIANT_CHECKS | VARIANT_NARROW_IDS,
                              .simd = variant_resolve_simd(settings_get()->simd)};
    bool is_ok = true;
    for (unsigned i = 0; i < program->kernel_count; i++) {
        OWNED struct text remarks = {0};
        is_ok &= native_explain(program, &program->kernels[i], &variant, &remarks, log);
        fputs(text_string(&remarks), stdout);
    }
    if (!program->kernel_count)
        puts("The program has no kernels.");
    return is_ok;
}

static int build(const char *path, const struct text *source, char **words)
{
    OWNED char *options = join_options(words);
    struct build_request request = {
        .type = PROGRAM_EXECUTABLE,
        .source = {path, text_string(source), source->length},
        .is_spirv = program_is_spirv(text_string(source), source->length),
        .options = options,
    };
    struct program *program = NULL;
    OWNED struct text log = {0};
    enum build_status status = options ? program_build(&request, &program, &log) : BUILD_NO_MEMORY;
    bool is_ok = status == BUILD_OK && explain_kernels(program, &log);
    fputs(status == BUILD_NO_MEMORY ? "belay cc: out of memory\n" : text_string(&log), stderr);
    program_destroy(program);
    if (status == BUILD_BAD_OPTIONS)
        return EXIT_USAGE;
    return is_ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cli_cc(char **words)
{
    const char *path = words[0];
    if (path && !words[1] && (strcmp(path, "--help") == 0 || strcmp(path, "-h") == 0)) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (!path || *path == '-') {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    OWNED struct text source = {0};
    if (file_read(path, LIMIT_SOURCE_BYTES, &source))
        return build(path, &source, words + 1);
    if (source.length > LIMIT_SOURCE_BYTES)
        fprintf(stderr, "belay cc: %s is past the limit of %d MiB\n", path,
                LIMIT_SOURCE_BYTES >> 20);
    else
        fprintf(stderr, "belay cc: cannot read %s: %m\n", path);
    return EXIT_USAGE;
}
