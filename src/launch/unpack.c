#include "launch/unpack.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "program/container.h"
#include "program/recipe.h"

#define ABSOLUTE_FOLDER "absolute"

/* The files of a unit that come after its source. */
static struct bytes headers_of(struct bytes unit)
{
    struct bytes source;
    return record_next(&unit, UNIT_FILE, &source) ? unit : (struct bytes){"", 0};
}

/* How far above its starting folder a path leads at any point. */
static size_t climb_of(const char *path)
{
    ptrdiff_t level = 0, lowest = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        bool is_dots = length <= 2 && strspn(path, ".") == length;
        level += is_dots ? 1 - (ptrdiff_t)length : 1;
        lowest = MIN(lowest, level);
    }
    return (size_t)-lowest;
}

/* Each of these two is asked about a slash that is not the first character of its text. */
typedef bool path_test(struct bytes unit, const char *slash);

/* In a source, only the whole name of a header counts: any other string is the program's data. */
static bool is_included_path(struct bytes unit, const char *slash)
{
    for (struct bytes rest = headers_of(unit), file;
         (slash[-1] == '"' || slash[-1] == '<') && record_next(&rest, UNIT_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        size_t length = strlen(name);
        if (!strncmp(slash, name, length) && slash[length] && strchr("\">\\", slash[length]))
            return true;
    }
    return false;
}

/* An option may name a folder that leads towards a header. */
static bool is_option_path(struct bytes unit, const char *slash)
{
    if (!strchr(" \"'=I", slash[-1]))
        return false;
    size_t length = strcspn(slash, " \t\r\n\"'>\\");
    for (struct bytes rest = headers_of(unit), file;
         length > 1 && record_next(&rest, UNIT_FILE, &file);)
        if (!strncmp(record_get(file, FILE_NAME).data, slash, length))
            return true;
    return false;
}

/* Makes the absolute paths that pass the test lead to the unpacked headers. */
static void append_rerooted(struct bytes unit, struct bytes text, path_test *is_wanted,
                            struct text *out)
{
    size_t done = 0;
    for (size_t i = 1; i < text.size; i++)
        if (text.data[i] == '/' && is_wanted(unit, text.data + i)) {
            text_append(out, text.data + done, i - done);
            text_puts(out, ABSOLUTE_FOLDER);
            done = i;
        }
    text_append(out, text.data + done, text.size - done);
}

bool unpack_write_file(const char *path, struct bytes contents, struct text *problem)
{
    OWNED char *copy = alloc_string(path);
    for (char *slash = copy; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0700);
        *slash = '/';
    }
    OWNED_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd >= 0 && file_write_fd(fd, contents.data, contents.size))
        return true;
    text_printf(problem, "cannot write '%s': %m", path);
    return false;
}

static bool write_headers(struct bytes unit, const char *folder, struct text *problem)
{
    for (struct bytes rest = headers_of(unit), file; record_next(&rest, UNIT_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        OWNED struct text path = {0}, contents = {0};
        text_printf(&path, "%s/%s%s", folder, *name == '/' ? ABSOLUTE_FOLDER : "", name);
        append_rerooted(unit, record_get(file, FILE_BYTES), is_included_path, &contents);
        if (!unpack_write_file(text_string(&path), bytes_of_text(&contents), problem))
            return false;
    }
    return true;
}

/* It is so deep that no name can lead out of the folder. */
static void choose_working_folder(struct bytes recipe, struct text *out)
{
    size_t depth = 0;
    for (struct bytes unit; record_next(&recipe, RECIPE_UNIT, &unit);)
        for (struct bytes rest = headers_of(unit), file; record_next(&rest, UNIT_FILE, &file);)
            depth = MAX(depth, 1 + climb_of(record_get(file, FILE_NAME).data));
    for (size_t i = 0; i < depth; i++)
        text_puts(out, i ? "/below" : "headers");
}

static struct unpacked_unit unpack_unit(struct bytes unit)
{
    struct unpacked_unit out = {.is_spirv = !record_count(unit, UNIT_FILE)};
    struct bytes module = record_get(unit, UNIT_SPIRV);
    if (out.is_spirv)
        text_append(&out.source, module.data, module.size);
    else
        append_rerooted(unit, record_get(record_get(unit, UNIT_FILE), FILE_BYTES), is_included_path,
                        &out.source);
    append_rerooted(unit, record_get(unit, UNIT_OPTIONS), is_option_path, &out.options);
    if (record_count(unit, UNIT_FILE) > 1)
        text_puts(&out.options, " -I .");
    return out;
}

bool unpack_recipe(struct bytes recipe, const char *folder, struct unpacked *out,
                   struct text *problem)
{
    *out = (struct unpacked){0};
    if (recipe_is_linked(recipe))
        out->link_options = record_get(recipe, RECIPE_LINK_OPTIONS).data;
    choose_working_folder(recipe, &out->working_folder);
    OWNED char *below = text_format("%s/%s", folder, text_string(&out->working_folder));
    if (!below || out->working_folder.is_broken ||
        !ARRAY_RESERVE(&out->units, record_count(recipe, RECIPE_UNIT))) {
        text_puts(problem, "memory ran out");
        return false;
    }
    for (struct bytes unit; record_next(&recipe, RECIPE_UNIT, &unit);) {
        out->units.items[out->units.count++] = unpack_unit(unit);
        if (!write_headers(unit, below, problem))
            return false;
    }
    if (!out->units.count)
        text_puts(problem, "its program came from a binary, so the file has no source");
    return out->units.count;
}

void unpacked_free(struct unpacked *unpacked)
{
    ARRAY_FOR_EACH(unit, &unpacked->units) {
        text_free(&unit->source);
        text_free(&unit->options);
    }
    ARRAY_FREE(&unpacked->units);
    text_free(&unpacked->working_folder);
}
