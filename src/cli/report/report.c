/* `belay report`. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "cli/report/formats.h"
#include "report/render.h"

enum { LARGEST_FILE_BYTES = 1 << 30, KEEP_GOING = -1 };

static const char help[] =
    "Usage: belay report [OPTIONS] FILE.jsonl...\n"
    "Merge the findings of many processes into one report on standard output. A FILE of '-' is\n"
    "standard input.\n\nOptions:\n"
    "  --sarif             Write SARIF 2.1.0, for code-scanning tools\n"
    "  --html              Write one self-contained page, with source excerpts\n"
    "  --error-exitcode=N  Exit with status N if there is an error finding\n\nExamples:\n"
    "  belay run --json=findings.%p.jsonl -- make test\n"
    "  belay report --error-exitcode=1 findings.*.jsonl\n"
    "  belay report --html findings.*.jsonl > findings.html\n";

static const struct option options[] = {
    {"sarif", no_argument, NULL, 's'},
    {"html", no_argument, NULL, 'w'},
    {"error-exitcode", required_argument, NULL, 'e'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    void (*write)(struct text *out, const struct merge *merge, const struct report_style *style);
    struct settings settings;
    ARRAY(struct stat) files_read;
};

static int refuse_option(const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct spelling spelling = {.typed = name + strspn(name, "-")};
    for (const struct option *option = options; option->name; option++)
        spelling_offer(&spelling, option->name);
    if (spelling.best)
        return cli_fail(EXIT_USAGE, "unknown option '%s'; did you mean '--%s'?", word,
                        spelling.best);
    return cli_fail(EXIT_USAGE, "unknown option '%s'; see 'belay report --help'", word);
}

static int set_exitcode(struct request *request, const char *value)
{
    const struct setting *row = settings_table;
    while (row->offset != offsetof(struct settings, error_exitcode))
        row++;
    struct text error = {0};
    int status = setting_parse(row, value, &request->settings, &error)
                     ? KEEP_GOING
                     : cli_fail(EXIT_USAGE, "--%s: %s", row->name, text_string(&error));
    text_free(&error);
    return status;
}

/* An exit status, or KEEP_GOING with the files' names from `optind` on. */
static int read_options(struct request *request, int argc, char **argv)
{
    int status = KEEP_GOING, letter, at = 1;
    while (status == KEEP_GOING && (letter = getopt_long(argc, argv, ":h", options, NULL)) >= 0) {
        if (letter == 'h')
            return fputs(help, stdout) < 0;
        if (letter == 'e' || letter == ':')
            status = set_exitcode(request, letter == 'e' ? optarg : "");
        else if (letter == '?')
            status = refuse_option(argv[MAX(optind - 1, at)]);
        else if (request->write != report_as_text)
            status = cli_fail(EXIT_USAGE, "give only one of --sarif and --html");
        else
            request->write = letter == 's' ? report_as_sarif : report_as_html;
        at = optind;
    }
    if (status == KEEP_GOING && optind == argc)
        return cli_fail(EXIT_USAGE, "no findings file to read; see 'belay report --help'");
    return status;
}

/* Patterns that overlap name a file twice, which must not double its counts. */
static bool is_read_already(struct request *request, const char *path)
{
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode))
        return false;
    ARRAY_FOR_EACH(earlier, &request->files_read)
        if (earlier->st_dev == about.st_dev && earlier->st_ino == about.st_ino)
            return true;
    ARRAY_PUSH(&request->files_read, about);
    return false;
}

static bool read_file(struct merge *merge, const char *path)
{
    struct text content = {0}, problems = {0}, printable = {0};
    bool is_input = !strcmp(path, "-");
    if (is_input ? file_read_fd(STDIN_FILENO, LARGEST_FILE_BYTES, &content)
                 : file_read(path, LARGEST_FILE_BYTES, &content))
        merge_read(merge, is_input ? "standard input" : path, text_string(&content), content.length,
                   &problems);
    else
        text_printf(&problems, "cannot read '%s': %s\n", path,
                    errno == EFBIG ? "it is larger than 1 GiB" : strerror(errno));
    for (const char *line = text_string(&problems); *line; line = strchr(line, '\n') + 1) {
        render_printable(&printable, line, strcspn(line, "\n"));
        cli_fail(0, "%s", text_string(&printable));
        text_free(&printable);
    }
    bool is_whole = !problems.length;
    text_free(&problems);
    text_free(&content);
    return is_whole;
}

static bool write_report(const struct request *request, const struct merge *merge)
{
    char *root = getcwd(NULL, 0);
    struct report_style style = {.has_colour = render_wants_colour(STDOUT_FILENO),
                                 .root = root ? root : "/",
                                 .reads_sources = true};
    struct text out = {0};
    request->write(&out, merge, &style);
    bool is_written = file_write_fd(STDOUT_FILENO, out.bytes, out.length);
    if (!is_written)
        cli_fail(0, "cannot write the report: %s", strerror(errno));
    text_free(&out);
    free(root);
    return is_written;
}

int cli_report(int argc, char **argv)
{
    alloc_on_failure(cli_run_out_of_memory);
    json_set_alloc_funcs(alloc_zeroed, free);
    struct request request = {.write = report_as_text, .settings.error_exitcode = 0};
    int status = read_options(&request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    struct merge merge = {0};
    bool is_whole = true;
    for (int i = optind; i < argc; i++)
        is_whole &= is_read_already(&request, argv[i]) || read_file(&merge, argv[i]);
    merge_sort(&merge);
    /* "No findings" would be a false comfort when nothing could be read. */
    if (is_whole || merge.findings.count)
        is_whole &= write_report(&request, &merge);
    status = merge.totals[SEVERITY_ERROR] ? request.settings.error_exitcode : 0;
    merge_free(&merge);
    ARRAY_FREE(&request.files_read);
    return is_whole ? status : EXIT_USAGE;
}
