/* `belay report`. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/report/formats.h"
#include "report/render.h"

enum { LARGEST_FILE_BYTES = 1 << 30 };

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

struct request {
    bool wants_sarif, wants_html;
    int error_exitcode;
    ARRAY(struct stat) files_read;
};

static const struct setting options[] = {
    {"sarif", .type = SETTING_FLAG, offsetof(struct request, wants_sarif), "no|yes"},
    {"html", .type = SETTING_FLAG, offsetof(struct request, wants_html), "no|yes"},
    {"error-exitcode", .type = SETTING_NUMBER, offsetof(struct request, error_exitcode), "N",
     .maximum = 255},
};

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
    OWNED struct text content = {0}, problems = {0};
    bool is_input = !strcmp(path, "-");
    if (is_input ? file_read_fd(STDIN_FILENO, LARGEST_FILE_BYTES, &content)
                 : file_read(path, LARGEST_FILE_BYTES, &content))
        merge_read(merge, is_input ? "standard input" : path, text_string(&content), content.length,
                   &problems);
    else
        text_printf(&problems, "cannot read '%s': %s\n", path,
                    errno == EFBIG ? "it is larger than 1 GiB" : strerror(errno));
    for (const char *line = text_string(&problems); *line; line = strchr(line, '\n') + 1) {
        OWNED struct text printable = {0};
        text_escape(&printable, ESCAPE_LINE, line, strcspn(line, "\n"));
        cli_fail(0, "%s", text_string(&printable));
    }
    return !problems.length;
}

static bool write_report(const struct request *request, const struct merge *merge)
{
    OWNED char *root = getcwd(NULL, 0);
    struct report_style style = {.has_colour = render_wants_colour(STDOUT_FILENO),
                                 .root = root ? root : "/",
                                 .reads_sources = true};
    OWNED struct text out = {0};
    if (request->wants_sarif)
        report_as_sarif(&out, merge, &style);
    else if (request->wants_html)
        report_as_html(&out, merge, &style);
    else
        report_as_text(&out, merge, &style);
    bool is_written = file_write_fd(STDOUT_FILENO, out.bytes, out.length);
    if (!is_written)
        cli_fail(0, "cannot write the report: %s", strerror(errno));
    return is_written;
}

int cli_report(char **words)
{
    alloc_on_failure(cli_run_out_of_memory);
    json_set_alloc_funcs(alloc_zeroed, free);
    const struct syntax syntax = {"report", help, options, COUNT(options), .handle = option_store};
    struct request request = {0};
    char **paths = options_read(&syntax, words, &request);
    if (request.wants_sarif && request.wants_html)
        return cli_fail(EXIT_USAGE, "give only one of --sarif and --html");
    if (!*paths)
        return cli_fail(EXIT_USAGE, "no findings file to read; see 'belay report --help'");
    OWNED_BY(merge_free) struct merge merge = {0};
    bool is_whole = true;
    for (char **path = paths; *path; path++)
        is_whole &= is_read_already(&request, *path) || read_file(&merge, *path);
    merge_sort(&merge);
    /* "No findings" would be a false comfort when nothing could be read. */
    if (is_whole || merge.findings.count)
        is_whole &= write_report(&request, &merge);
    int status = merge.totals[SEVERITY_ERROR] ? request.error_exitcode : 0;
    ARRAY_FREE(&request.files_read);
    return is_whole ? status : EXIT_USAGE;
}
