/* Belay's device gets a binary, made with the macros of the device that the launch was captured on.
 * Another gets the source. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/settings.h"
#include "launch/unpack.h"
#include "program/container.h"
#include "program/limits.h"
#include "program/recipe.h"
#include "replay/player/player.h"

/* ---- An edited source ---- */

/* The total length of the words of `one` that `other` has too. */
static size_t count_common_bytes(const char *one, const char *other)
{
    size_t count = 0, other_bytes = strlen(other);
    for (size_t length; *(one += strspn(one, " \t\r\n")); one += length) {
        length = strcspn(one, " \t\r\n");
        count += memmem(other, other_bytes, one, length) ? length : 0;
    }
    return count;
}

/* The file record that is to be replaced: a header with that name, or else the source that is most
 * like the edited one. Sources have no names, and any part of a linked program may be edited. */
static const char *find_edited(struct bytes recipe, const char *path, const char *contents)
{
    const char *source = NULL;
    size_t most_bytes = 0;
    bool has_choice = record_count(recipe, RECIPE_UNIT) > 1;
    for (struct bytes unit; record_next(&recipe, RECIPE_UNIT, &unit);) {
        struct bytes first = record_get(unit, UNIT_FILE);
        size_t common_bytes =
            has_choice ? count_common_bytes(contents, record_get(first, FILE_BYTES).data) : 0;
        if (first.size && (!source || common_bytes > most_bytes)) {
            source = first.data;
            most_bytes = common_bytes;
        }
        for (struct bytes file; record_next(&unit, UNIT_FILE, &file);)
            if (file.data != first.data &&
                !strcmp(basename(record_get(file, FILE_NAME).data), basename(path)))
                return file.data;
    }
    return source;
}

static void copy_field(struct text *to, struct bytes from, unsigned tag)
{
    struct bytes field;
    if (record_next(&from, tag, &field))
        record_put(to, tag, field);
}

void player_edit_source(struct player *player, const char *path)
{
    OWNED struct text contents = {0};
    if (!file_read(path, LIMIT_SOURCE_BYTES, &contents))
        player_fail(PLAYER_BAD_INPUT, "--source: cannot read '%s': %m", path);
    struct bytes recipe = bytes_of_text(&player->value->program->recipe);
    const char *edited = find_edited(recipe, path, text_string(&contents));
    if (!edited)
        player_fail(PLAYER_BAD_INPUT, "--source: the launch's program was not built from source");
    copy_field(&player->recipe, recipe, RECIPE_LINK_OPTIONS);
    for (struct bytes unit; record_next(&recipe, RECIPE_UNIT, &unit);) {
        struct text copy = {0};
        copy_field(&copy, unit, UNIT_OPTIONS);
        copy_field(&copy, unit, UNIT_DIALECT);
        copy_field(&copy, unit, UNIT_SPIRV);
        for (struct bytes file; record_next(&unit, UNIT_FILE, &file);)
            container_put_file(&copy, UNIT_FILE, record_get(file, FILE_NAME).data,
                               file.data == edited ? bytes_of_text(&contents)
                                                   : record_get(file, FILE_BYTES));
        record_put_record(&player->recipe, RECIPE_UNIT, &copy);
    }
}

static struct bytes recipe_of(const struct player *player)
{
    return bytes_of_text(player->recipe.length ? &player->recipe : &player->value->program->recipe);
}

/* ---- On Belay's device ---- */

/* A copy of `program` whose variables start as the launch found them. */
static struct program *with_variables(const struct player *player, const struct program *program)
{
    OWNED struct text body = {0}, binary = {0}, log = {0};
    struct bytes old = container_body(program);
    const struct text *variables = &player->value->variables;
    text_append(&body, old.data, old.size);
    text_append(&body, text_string(variables), variables->length);
    value_relocate(player->value, player->old_addresses, player->new_addresses,
                   body.bytes + old.size, variables->length);
    container_seal(bytes_of_text(&body), &binary);
    struct program *copy;
    if (program_from_binary(binary.bytes, binary.length, &copy, &log) != BUILD_OK)
        player_fail(PLAYER_BAD_INPUT, "the launch's program-scope variables are malformed");
    text_append(&copy->sources, text_string(&program->sources), program->sources.length);
    text_append(&copy->recipe, text_string(&program->recipe), program->recipe.length);
    return copy;
}

/* A debugger needs a build of its own. */
static cl_program build_for_belay(const struct player *player)
{
    struct program *rebuilt = NULL;
    OWNED struct text log = {0};
    if (recipe_of(player).size && (player->recipe.length || settings_get()->gdb) &&
        recipe_build(recipe_of(player), &rebuilt, &log) != BUILD_OK)
        player_fail(PLAYER_BAD_INPUT, "the program does not build:\n%s", text_string(&log));
    struct program *program = with_variables(player, rebuilt ? rebuilt : player->value->program);
    program_save_sources(program);
    const unsigned char *binary = program->binary;
    cl_int status;
    cl_program handle = clCreateProgramWithBinary(player->context, 1, &player->device,
                                                  &program->binary_bytes, &binary, NULL, &status);
    player_check(status, "load the program");
    player_check(clBuildProgram(handle, 0, NULL, NULL, NULL, NULL), "load the program");
    program_destroy(program);
    program_destroy(rebuilt);
    return handle;
}

/* ---- On a vendor's ---- */

static char *scratch_folder;

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(scratch_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void check_build(const struct player *player, cl_program program, cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    size_t size_bytes = 0;
    if (program)
        clGetProgramBuildInfo(program, player->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size_bytes);
    OWNED char *log = alloc_zeroed(size_bytes + 1);
    if (size_bytes)
        clGetProgramBuildInfo(program, player->device, CL_PROGRAM_BUILD_LOG, size_bytes, log, NULL);
    remove_scratch_folder();
    player_fail(player->recipe.length ? PLAYER_BAD_INPUT : PLAYER_CANNOT_RUN,
                "the program does not build on %s: error %d\n%s", player->device_name, status, log);
}

static cl_program build_unit(const struct player *player, const struct unpacked_unit *unit,
                             bool is_linked)
{
    const char *source = text_string(&unit->source), *options = text_string(&unit->options);
    cl_int status;
    cl_program program =
        unit->is_spirv
            ? clCreateProgramWithIL(player->context, source, unit->source.length, &status)
            : clCreateProgramWithSource(player->context, 1, &source, NULL, &status);
    if (program && is_linked)
        status = clCompileProgram(program, 1, &player->device, options, 0, NULL, NULL, NULL, NULL);
    else if (program)
        status = clBuildProgram(program, 1, &player->device, options, NULL, NULL);
    check_build(player, program, status);
    return program;
}

static cl_program build_units(const struct player *player, const struct unpacked *unpacked)
{
    if (!unpacked->link_options)
        return build_unit(player, unpacked->units.items, false);
    cl_uint count = (cl_uint)unpacked->units.count;
    OWNED cl_program *objects = (cl_program *)alloc_array(count, sizeof(cl_program));
    for (cl_uint i = 0; i < count; i++)
        objects[i] = build_unit(player, &unpacked->units.items[i], true);
    cl_int status;
    cl_program program = clLinkProgram(player->context, 1, &player->device, unpacked->link_options,
                                       count, objects, NULL, NULL, &status);
    check_build(player, program, status);
    for (cl_uint i = 0; i < count; i++)
        clReleaseProgram(objects[i]);
    return program;
}

static cl_program build_for_vendor(const struct player *player)
{
    const char *parent = getenv("TMPDIR");
    scratch_folder =
        text_format("%s/belay-replay-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (!mkdtemp(scratch_folder))
        player_fail(PLAYER_CANNOT_RUN, "cannot make '%s': %m", scratch_folder);
    OWNED_BY(unpacked_free) struct unpacked unpacked = {0};
    OWNED struct text problem = {0};
    OWNED_FD int home = open(".", O_PATH | O_CLOEXEC);
    if (!unpack_recipe(recipe_of(player), scratch_folder, &unpacked, &problem)) {
        remove_scratch_folder();
        player_fail(PLAYER_CANNOT_RUN, "cannot replay it on %s: %s", player->device_name,
                    text_string(&problem));
    }
    OWNED char *folder =
        text_format("%s/%s", scratch_folder, text_string(&unpacked.working_folder));
    if (chdir(folder))
        player_fail(PLAYER_CANNOT_RUN, "cannot enter '%s': %m", folder);
    cl_program program = build_units(player, &unpacked);
    if (fchdir(home))
        player_fail(PLAYER_CANNOT_RUN, "cannot return to the working folder: %m");
    /* A driver may read the headers again at the launch. */
    (void)atexit(remove_scratch_folder);
    return program;
}

static void warn_of_variables(const struct player *player)
{
    const struct launch_value *value = player->value;
    if (value->program->global_variable_bytes && !(player->is_on_belay && value->variables.length))
        file_complain("belay: warning: program-scope variables start with their initial values, "
                      "and not as the launch found them\n");
}

void player_build(struct player *player)
{
    cl_program program = player->is_on_belay ? build_for_belay(player) : build_for_vendor(player);
    const char *name = player->value->kernel->name;
    player->kernel = clCreateKernel(program, name, NULL);
    if (!player->kernel)
        player_fail(PLAYER_BAD_INPUT, "the program has no kernel '%s'", name);
    clReleaseProgram(program);
    warn_of_variables(player);
}
