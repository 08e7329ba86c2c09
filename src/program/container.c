#include "program/container.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "program/descriptors.h"
#include "program/limits.h"

/* Raised only by a change that older releases would misread; a new field needs no new version. */
enum { FORMAT_VERSION = 1 };

/* The line ends in it show up a binary that was stored as text. */
static const char magic[8] = {'\x89', 'B', 'E', 'L', 'A', 'Y', '\r', '\n'};

struct header {
    char magic[8];
    uint64_t version;
    struct digest checksum; /* of the record that follows */
};

void container_put_file(struct text *record, unsigned tag, const char *name, struct bytes contents)
{
    struct text file = {0};
    record_put_string(&file, FILE_NAME, name);
    record_put(&file, FILE_BYTES, contents);
    record_put_record(record, tag, &file);
}

void container_seal(struct bytes body, struct text *binary)
{
    struct header header = {.version = FORMAT_VERSION, .checksum = digest_of(body)};
    memcpy(header.magic, magic, sizeof magic);
    text_append(binary, &header, sizeof header);
    text_append(binary, body.data, body.size);
}

static struct bytes body_of(const void *binary, size_t size_bytes)
{
    return (struct bytes){(const char *)binary + sizeof(struct header),
                          size_bytes - sizeof(struct header)};
}

struct bytes container_body(const struct program *program)
{
    return body_of(program->binary, program->binary_bytes);
}

struct digest container_digest(const struct program *program)
{
    return ((const struct header *)program->binary)->checksum;
}

static bool is_intact(const void *binary, size_t size_bytes, struct text *log)
{
    struct header header;
    if (size_bytes < sizeof header || memcmp(binary, magic, sizeof magic) != 0) {
        text_puts(log, "error: the binary was not made by Belay\n");
        return false;
    }
    memcpy(&header, binary, sizeof header);
    if (header.version != FORMAT_VERSION) {
        text_printf(log, "error: the binary has format %" PRIu64 "; this Belay reads format %d\n",
                    header.version, FORMAT_VERSION);
        return false;
    }
    if (size_bytes > LIMIT_BINARY_BYTES) {
        text_printf(log, "error: the binary is past the limit of %d MiB\n",
                    LIMIT_BINARY_BYTES >> 20);
        return false;
    }
    struct bytes checksum = {(const char *)&header.checksum, sizeof header.checksum};
    if (!digest_is(digest_of(body_of(binary, size_bytes)), checksum)) {
        text_puts(log, "error: the binary is damaged or cut short: its checksum does not match\n");
        return false;
    }
    return true;
}

static enum build_status read_body(struct program *program)
{
    struct bytes body = container_body(program);
    uint64_t type = record_get_number(body, CONTAINER_TYPE);
    if (!record_is_whole(body) || type > PROGRAM_EXECUTABLE ||
        !record_get(body, CONTAINER_BITCODE).size)
        return BUILD_BAD_BINARY;
    program->type = (enum program_type)type;
    program->global_variable_bytes = record_get_number(body, CONTAINER_GLOBAL_BYTES);
    program->has_arg_info = record_get_number(body, CONTAINER_HAS_ARG_INFO);
    program->kernels = alloc_array(record_count(body, CONTAINER_KERNEL), sizeof *program->kernels);
    enum build_status status = program->kernels ? BUILD_OK : BUILD_NO_MEMORY;
    for (struct bytes kernel; status == BUILD_OK && record_next(&body, CONTAINER_KERNEL, &kernel);)
        status = descriptor_read(kernel, &program->kernels[program->kernel_count++]);
    return status;
}

enum build_status program_from_binary(const void *binary, size_t size_bytes, struct program **out,
                                      struct text *log)
{
    *out = NULL;
    if (!is_intact(binary, size_bytes, log))
        return BUILD_BAD_BINARY;
    struct program *program = alloc_zeroed(sizeof *program);
    if (!program)
        return BUILD_NO_MEMORY;
    program->binary = alloc_copy(binary, size_bytes);
    program->binary_bytes = size_bytes;
    enum build_status status = program->binary ? read_body(program) : BUILD_NO_MEMORY;
    if (status == BUILD_BAD_BINARY)
        text_puts(log, "error: the binary is malformed\n");
    if (status == BUILD_OK)
        *out = program;
    else
        program_destroy(program);
    return status;
}

const struct kernel_info *program_find_kernel(const struct program *program, const char *name)
{
    for (unsigned i = 0; i < program->kernel_count; i++)
        if (!strcmp(program->kernels[i].name, name))
            return &program->kernels[i];
    return NULL;
}

struct program *program_hold(const struct program *program)
{
    struct program *held = (struct program *)program;
    held->extra_holds++;
    return held;
}

void program_destroy(struct program *program)
{
    if (!program || program->extra_holds--)
        return;
    for (unsigned i = 0; i < program->kernel_count; i++)
        free(program->kernels[i].args);
    free(program->kernels);
    free((void *)program->binary);
    text_free(&program->sources);
    text_free(&program->recipe);
    free(program);
}

/* Cuts the last part off `path`, passing over "." and whatever ".." cancels. */
static struct bytes take_last_part(struct bytes *path)
{
    size_t cancelled = 0;
    while (path->size) {
        const char *slash = memrchr(path->data, '/', path->size);
        const char *start = slash ? slash + 1 : path->data;
        struct bytes part = {start, (size_t)(path->data + path->size - start)};
        path->size = slash ? (size_t)(slash - path->data) : 0;
        bool is_dots = part.size <= 2 && strspn(part.data, ".") >= part.size;
        if (is_dots)
            cancelled += part.size == 2;
        else if (!cancelled--)
            return part;
    }
    return (struct bytes){"../../../../../../../../", MIN(cancelled, 8) * 3};
}

/* Clang names a header by the way that led to it, such as "./x/../y.h". */
static bool is_same_path(struct bytes a, struct bytes b)
{
    if ((*a.data == '/') != (*b.data == '/'))
        return false;
    while (a.size || b.size)
        if (!bytes_are_equal(take_last_part(&a), take_last_part(&b)))
            return false;
    return true;
}

struct bytes container_find_file(struct bytes files, const char *name)
{
    for (struct bytes file; record_next(&files, CONTAINER_FILE, &file);)
        if (is_same_path(record_get(file, FILE_NAME), (struct bytes){name, strlen(name)}))
            return record_get(file, FILE_BYTES);
    return (struct bytes){NULL, 0};
}
