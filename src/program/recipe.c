#include "program/recipe.h"

#include "base/alloc.h"
#include "base/settings.h"
#include "program/cache.h"
#include "program/container.h"
#include "program/sources.h"
#include "program/spirv.h"

void recipe_note_build(struct program *program, const struct build_request *request)
{
    struct text unit = {0};
    record_put_string(&unit, UNIT_OPTIONS, request->options ? request->options : "");
    if (request->dialect)
        record_put_string(&unit, UNIT_DIALECT, request->dialect);
    if (request->is_spirv) {
        struct text module = {0};
        spirv_specialise(request, &module);
        record_put_record(&unit, UNIT_SPIRV, &module);
    }
    for (struct bytes rest = sources_of(program), file;
         !request->is_spirv && record_next(&rest, CONTAINER_FILE, &file);)
        record_put(&unit, UNIT_FILE, file);
    record_put_record(&program->recipe, RECIPE_UNIT, &unit);
    if (program->recipe.is_broken)
        text_free(&program->recipe);
}

void recipe_note_link(struct program *program, const struct program *const *inputs, size_t count,
                      const char *options)
{
    for (size_t i = 0; i < count; i++)
        if (!inputs[i]->recipe.length)
            return;
    record_put_string(&program->recipe, RECIPE_LINK_OPTIONS, options ? options : "");
    for (size_t i = 0; i < count; i++)
        text_append(&program->recipe, inputs[i]->recipe.bytes, inputs[i]->recipe.length);
    if (program->recipe.is_broken)
        text_free(&program->recipe);
}

void recipe_save(const struct program *program)
{
    if (!program->recipe.length)
        return;
    OWNED struct cache_entry entry = cache_entry_create(container_digest(program), "recipe");
    OWNED struct text saved = {0};
    if (!cache_load(&entry, &saved))
        cache_store(&entry, bytes_of_text(&program->recipe));
}

void recipe_recall(struct program *program)
{
    if (!settings_get()->capture_path)
        return;
    OWNED struct cache_entry entry = cache_entry_create(container_digest(program), "recipe");
    cache_load(&entry, &program->recipe);
}

static enum build_status build_unit(struct bytes unit, enum program_type type, struct program **out,
                                    struct text *log)
{
    OWNED struct source_file *files = alloc_array(record_count(unit, UNIT_FILE) + 1, sizeof *files);
    if (!files)
        return BUILD_NO_MEMORY;
    size_t count = 0;
    for (struct bytes rest = unit, file; record_next(&rest, UNIT_FILE, &file);) {
        struct bytes contents = record_get(file, FILE_BYTES);
        files[count++] =
            (struct source_file){record_get(file, FILE_NAME).data, contents.data, contents.size};
    }
    struct bytes module = record_get(unit, UNIT_SPIRV), dialect = record_get(unit, UNIT_DIALECT);
    struct build_request request = {
        .type = type,
        .source = count ? files[0] : (struct source_file){NULL, module.data, module.size},
        .is_spirv = !count,
        .options = record_get(unit, UNIT_OPTIONS).data,
        .headers = files + 1,
        .header_count = count ? count - 1 : 0,
        .dialect = dialect.size ? dialect.data : NULL,
    };
    return program_build(&request, out, log);
}

enum build_status recipe_build(struct bytes recipe, struct program **out, struct text *log)
{
    *out = NULL;
    if (!recipe_is_linked(recipe))
        return build_unit(record_get(recipe, RECIPE_UNIT), PROGRAM_EXECUTABLE, out, log);
    OWNED struct program **objects =
        (struct program **)alloc_array(record_count(recipe, RECIPE_UNIT), sizeof *objects);
    enum build_status status = objects ? BUILD_OK : BUILD_NO_MEMORY;
    size_t count = 0;
    for (struct bytes rest = recipe, unit;
         status == BUILD_OK && record_next(&rest, RECIPE_UNIT, &unit);)
        status = build_unit(unit, PROGRAM_OBJECT, &objects[count++], log);
    if (status == BUILD_OK)
        status = program_link((const struct program *const *)objects, count,
                              record_get(recipe, RECIPE_LINK_OPTIONS).data, out, log);
    while (count)
        program_destroy(objects[--count]);
    return status;
}
