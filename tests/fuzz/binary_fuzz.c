/* Program binaries: as they come, and sealed so that they get past the checksum. */
#include <stdlib.h>

#include "fuzz.h"
#include "program/container.h"

static void use(const struct program *program)
{
    for (const struct kernel_info *kernel = program->kernels;
         kernel < program->kernels + program->kernel_count; kernel++) {
        assert(*kernel->name && strlen(kernel->attributes) < program->binary_bytes);
        for (unsigned i = 0; i < kernel->arg_count; i++)
            assert(kernel->args[i].arg_class <= ARG_SAMPLER &&
                   strlen(kernel->args[i].name) < program->binary_bytes);
        free(program_source_line(program, kernel->name, kernel->line));
    }
    free(program_source_line(program, "", 2));
}

static void try_reading(const void *binary, size_t size_bytes)
{
    struct program *program;
    struct text log = {0};
    if (program_from_binary(binary, size_bytes, &program, &log) == BUILD_OK)
        use(program);
    program_destroy(program);
    text_free(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned wrappers[] = {CONTAINER_KERNEL, CONTAINER_FILE};
    struct bytes input = {(const char *)data, size};
    try_reading(data, size);
    for (size_t i = 0; i <= COUNT(wrappers); i++) {
        struct text body = {0};
        struct text binary = {0};
        record_put_string(&body, CONTAINER_BITCODE, "bitcode");
        if (i < COUNT(wrappers))
            record_put(&body, wrappers[i], input);
        else
            text_append(&body, data, size);
        container_seal(bytes_of_text(&body), &binary);
        try_reading(binary.bytes, binary.length);
        text_free(&body);
        text_free(&binary);
    }
    return 0;
}
