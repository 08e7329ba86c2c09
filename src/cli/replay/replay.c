/* `belay replay`: `belay run`, of a program that makes a captured launch. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fd.h"
#include "base/install.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/replay/extract.h"
#include "cli/run/steps.h"
#include "launch/file.h"

static const char help[] =
    "Usage: belay replay [OPTIONS] FILE.launch\n"
    "Run again a launch that 'belay run --capture=DIR' has written, on any driver.\n\n"
    "Options:\n"
    "  --source=FILE.cl\n"
    "      Use this in place of the captured source, and say whether results and time change\n"
    "  --extract=DIR\n"
    "      Run nothing, but write the source, the memory and a C program that needs no Belay\n"
    "  and every option of 'belay run'. The costly kernel checks, --kernel-timeout and --imitate\n"
    "  start as they were at the capture.\n\n"
    "Examples:\n"
    "  belay replay --gdb captures/blur.4242.0001.launch\n"
    "  belay replay --driver=system --source=blur.cl captures/blur.4242.0001.launch\n";

struct replay_options {
    const char *source_path, *extract_path;
};

static const struct setting own_options[] = {
    {"source", NULL, SETTING_INPUT, offsetof(struct replay_options, source_path), .values = "FILE"},
    {"extract", NULL, SETTING_INPUT, offsetof(struct replay_options, extract_path),
     .values = "DIR"},
};

static void handle_option(const struct setting *option, const char *source, const char *value,
                          void *values)
{
    (option->variable ? options_export_value : option_store)(option, source, value, values);
}

/* Returns the file's name. */
static char *read_options(char **words, struct replay_options *options)
{
    size_t count = settings_count + COUNT(own_options);
    OWNED struct setting *rows = alloc_array(count, sizeof *rows);
    memcpy(rows, settings_table, settings_count * sizeof *rows);
    memcpy(rows + settings_count, own_options, sizeof own_options);
    const struct syntax syntax = {"replay", help, rows, count, .handle = handle_option};
    char **files = options_read(&syntax, words, options);
    if (!files[0] || files[1])
        exit(cli_fail(EXIT_USAGE, "give one .launch file; see 'belay replay --help'"));
    if (options->source_path && options->extract_path)
        exit(cli_fail(EXIT_USAGE, "--source and --extract cannot be given together"));
    return files[0];
}

/* The description stays open in this process, where the player finds it. */
static int export_imitated(const struct text *description)
{
    const char *driver = getenv("BELAY_DRIVER");
    if (!description->length || getenv("BELAY_IMITATE") || (driver && strcmp(driver, "belay") != 0))
        return 0;
    int fd = fd_from_bytes("imitated", description->bytes, description->length);
    OWNED char *path = text_format("/proc/%d/fd/%d", getpid(), fd);
    if (fd < 0 || setenv("BELAY_IMITATE", path, true))
        return cli_fail(EXIT_SETUP_FAILED, "cannot pass on the imitated device: %m");
    return 0;
}

/* An option or a variable wins. Returns 0 or an exit status. */
static int export_captured_settings(const struct launch_value *value)
{
    OWNED struct text checks = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (value->optional_checks & KIND_BIT(kind))
            text_printf(&checks, "%s,", kind_name(kind));
    OWNED char *timeout = text_format("%" PRIu64 "us", DIVIDE_UP(value->kernel_timeout_ns, 1000));
    if (checks.length && !getenv("BELAY_CHECKS") && !setenv("BELAY_CHECKS", checks.bytes, false) &&
        value->same_value_races)
        setenv("BELAY_SAME_VALUE_RACES", "yes", false);
    if (value->kernel_timeout_ns && !getenv("BELAY_GDB"))
        setenv("BELAY_KERNEL_TIMEOUT", timeout, false);
    return export_imitated(&value->imitated);
}

/* False if there is nothing more to do than to end with `status`. */
static bool open_launch(const char *path, const struct replay_options *options, int *status)
{
    OWNED struct text problem = {0};
    OWNED_BY(value_destroy_owned) struct launch_value *value = launch_file_read(path, &problem);
    if (!value)
        *status = cli_fail(EXIT_USAGE, "cannot replay '%s': %s", path, text_string(&problem));
    else if (options->source_path && access(options->source_path, R_OK))
        *status = cli_fail(EXIT_USAGE, "--source: cannot read '%s': %m", options->source_path);
    else if (!options->extract_path)
        *status = export_captured_settings(value);
    else if (extract_launch(value, options->extract_path, &problem))
        printf("Wrote %s/replay.c, with the source and the memory that it loads.\n",
               options->extract_path);
    else
        *status = cli_fail(EXIT_USAGE, "--extract: %s", text_string(&problem));
    return !*status && !options->extract_path;
}

int cli_replay(char **words)
{
    alloc_on_failure(cli_run_out_of_memory);
    static struct replay_options options;
    const char *given = read_options(words, &options);
    int status = 0;
    if (!open_launch(given, &options, &status))
        return status;
    options_export_variables();
    OWNED char *player = install_path("belay-replay");
    OWNED char *path = text_format("%s%s", *given == '/' ? "" : "./", given);
    if (!player)
        return cli_fail(EXIT_SETUP_FAILED, "cannot find lib/belay above this program's folder");
    return run_program((char *[]){player, path, (char *)options.source_path, NULL});
}
