/* Building and linking: a request to belay-cc, unless the cache has its answer. */
#include <string.h>

#include "base/settings.h"
#include "program/client.h"
#include "program/container.h"
#include "program/dependencies.h"
#include "program/limits.h"
#include "program/options.h"
#include "program/recipe.h"
#include "program/sources.h"
#include "program/spirv.h"

static enum build_status read_reply(struct bytes reply, struct program **out, struct text *log)
{
    struct bytes binary = record_get(reply, REPLY_OUTPUT);
    struct bytes sources = record_get(reply, REPLY_SOURCES);
    enum build_status status = program_from_binary(binary.data, binary.size, out, log);
    if (status != BUILD_OK)
        return status;
    text_append(&(*out)->sources, sources.data, sources.size);
    if (!(*out)->sources.is_broken)
        return BUILD_OK;
    program_destroy(*out);
    *out = NULL;
    return BUILD_NO_MEMORY;
}

/* Takes the request. */
static enum build_status submit(struct text *request, struct program **out, struct text *log)
{
    OWNED struct cache_entry entry = client_cache_entry(request, NULL, "build");
    OWNED struct text reply = {0};
    enum build_status status = BUILD_OK;
    if (cache_load(&entry, &reply) && dependencies_are_current(bytes_of_text(&reply))) {
        text_puts(log, record_get(bytes_of_text(&reply), REPLY_LOG).data);
    } else {
        text_free(&reply);
        status = client_call(request, NULL, &reply, log);
        if (status == BUILD_OK && !record_get_number(bytes_of_text(&reply), REPLY_IS_VOLATILE))
            cache_store(&entry, bytes_of_text(&reply));
    }
    if (status == BUILD_OK)
        status = read_reply(bytes_of_text(&reply), out, log);
    text_free(request);
    return status == BUILD_BAD_BINARY ? BUILD_FAILED : status;
}

static bool is_within_limit(const struct source_file *file, struct text *log)
{
    if (file->size_bytes <= LIMIT_SOURCE_BYTES)
        return true;
    text_printf(log, "error: %s has %zu bytes, which is past the limit of %d MiB\n",
                file->name ? file->name : "the source", file->size_bytes, LIMIT_SOURCE_BYTES >> 20);
    return false;
}

static bool is_acceptable(const struct build_request *request, struct text *log)
{
    for (size_t i = 0; i < request->header_count; i++)
        if (!is_within_limit(&request->headers[i], log))
            return false;
    if (!is_within_limit(&request->source, log))
        return false;
    if (!request->is_spirv || program_is_spirv(request->source.bytes, request->source.size_bytes))
        return true;
    text_puts(log, "error: the module is not SPIR-V\n");
    return false;
}

static void put_file(struct text *message, unsigned tag, const struct source_file *file)
{
    container_put_file(message, tag, file->name ? file->name : PROGRAM_SOURCE_NAME,
                       (struct bytes){file->bytes, file->size_bytes});
}

enum build_status program_build(const struct build_request *request, struct program **out,
                                struct text *log)
{
    *out = NULL;
    enum build_status status = options_check(request->options, STEP_COMPILE, log);
    if (status != BUILD_OK)
        return status;
    if (!is_acceptable(request, log))
        return BUILD_FAILED;
    struct text message = {0};
    record_put_number(&message, REQUEST_COMMAND, COMMAND_BUILD);
    record_put_number(&message, REQUEST_TYPE, request->type);
    record_put_string(&message, REQUEST_OPTIONS, request->options ? request->options : "");
    record_put_number(&message, REQUEST_IS_UNDER_GDB,
                      settings_get()->gdb && !strcmp(settings_get()->driver, "belay"));
    record_put_number(&message, REQUEST_NEEDS_DECLARATIONS,
                      settings_is_checking(KIND_UNINITIALIZED_READ));
    if (request->is_spirv) {
        struct text module = {0};
        spirv_specialise(request, &module);
        record_put_record(&message, REQUEST_SPIRV, &module);
    } else {
        put_file(&message, REQUEST_SOURCE, &request->source);
        if (request->dialect)
            record_put_string(&message, REQUEST_DIALECT, request->dialect);
        for (size_t i = 0; i < request->header_count; i++)
            put_file(&message, REQUEST_HEADER, &request->headers[i]);
    }
    status = submit(&message, out, log);
    if (status == BUILD_OK)
        recipe_note_build(*out, request);
    return status;
}

enum build_status program_link(const struct program *const *inputs, size_t count,
                               const char *options, struct program **out, struct text *log)
{
    *out = NULL;
    enum build_status status = options_check(options, STEP_LINK, log);
    if (status != BUILD_OK)
        return status;
    struct text message = {0};
    record_put_number(&message, REQUEST_COMMAND, COMMAND_LINK);
    record_put_string(&message, REQUEST_OPTIONS, options ? options : "");
    for (size_t i = 0; i < count; i++) {
        record_put(&message, REQUEST_BINARY,
                   (struct bytes){inputs[i]->binary, inputs[i]->binary_bytes});
        record_put(&message, REQUEST_SOURCES, sources_of(inputs[i]));
    }
    status = submit(&message, out, log);
    if (status == BUILD_OK)
        recipe_note_link(*out, inputs, count, options);
    return status;
}

const char *build_log_find_error(const char *log)
{
    const char *error = strstr(log, "error");
    const char *line_before = error ? memrchr(log, '\n', (size_t)(error - log)) : NULL;
    return line_before ? line_before + 1 : log;
}
