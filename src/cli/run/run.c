/* `belay run`. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/run/steps.h"
#include "program/imitation.h"
#include "report/output.h"
#include "report/render.h"
#include "report/session.h"
#include "report/suppress.h"

void cli_run_out_of_memory(void)
{
    fputs("belay: error: out of memory\n", stderr);
    _exit(EXIT_SETUP_FAILED);
}

static bool is_per_process(const char *pattern)
{
    for (const char *mark = pattern; (mark = strchr(mark, '%')); mark += 2)
        if (mark[1] == 'p')
            return true;
    return false;
}

/* Empties the file, unless another `belay run` is using it: each holds a shared lock until it
 * ends. Names such as /dev/stderr stand for what the caller has already opened, and keep theirs. */
static bool start_file(const char *path)
{
    struct stat about;
    if (text_has_prefix(path, "/dev/std") || text_has_prefix(path, "/dev/fd/"))
        return true;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0 || fstat(fd, &about))
        return false;
    bool is_shared = flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    if (S_ISREG(about.st_mode) && !is_shared && ftruncate(fd, 0))
        return false;
    flock(fd, LOCK_SH);
    return true;
}

static int prepare_output(const char *pattern)
{
    if (!pattern)
        return 0;
    OWNED char *path = output_path(pattern, getpid());
    bool is_ready;
    if (is_per_process(pattern)) {
        strrchr(path, '/')[1] = '\0';
        is_ready = !access(path, W_OK);
    } else {
        is_ready = start_file(path);
    }
    return is_ready ? 0 : cli_fail(EXIT_USAGE, "cannot write to '%s': %s", path, strerror(errno));
}

static int prepare_captures(const char *folder)
{
    OWNED char *inside = folder ? text_format("%s/.", folder) : NULL;
    if (!folder || ((!mkdir(folder, 0700) || errno == EEXIST) && !access(inside, W_OK)))
        return 0;
    return cli_fail(EXIT_USAGE, "--capture: cannot write in '%s': %s", folder, strerror(errno));
}

/* A bad rule stops the run before it starts, and not at its first finding. */
static int check_suppressions(const char *path)
{
    OWNED_BY(suppressions_free) struct suppressions suppressions = {0};
    OWNED struct text errors = {0};
    bool is_good =
        !path || suppressions_read(&suppressions, path, render_prefix(SEVERITY_ERROR), &errors);
    fputs(text_string(&errors), stderr);
    return is_good ? 0 : EXIT_USAGE;
}

static int check_imitation(const char *setting)
{
    struct imitation imitation = {0};
    OWNED struct text errors = {0};
    bool is_good =
        !setting || imitation_read(&imitation, setting, render_prefix(SEVERITY_ERROR), &errors);
    description_free(&imitation.description);
    fputs(text_string(&errors), stderr);
    return is_good ? 0 : EXIT_USAGE;
}

static unsigned sum_of(const atomic_uint counts[KIND_COUNT])
{
    unsigned count = 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        count += counts[kind];
    return count;
}

/* " (2 leak, 1 deadlock)" */
static void put_kinds(struct text *out, const atomic_uint counts[KIND_COUNT])
{
    const char *separator = " (";
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (counts[kind]) {
            text_printf(out, "%s%u %s", separator, counts[kind], kind_name(kind));
            separator = ", ";
        }
    text_puts(out, ")");
}

static void put_totals(struct text *out, const struct session *session)
{
    const char *separator = "";
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        unsigned count = sum_of(session->findings[severity]);
        if (!count)
            continue;
        text_printf(out, "%s%u %s%s", separator, count, severity_name(severity),
                    text_plural(count));
        put_kinds(out, session->findings[severity]);
        separator = ", ";
    }
    text_puts(out, *separator ? "" : "no findings");
    if (sum_of(session->suppressed)) {
        text_printf(out, "; %u suppressed", sum_of(session->suppressed));
        put_kinds(out, session->suppressed);
    }
}

static void put_coverage(struct text *out, const atomic_ulong counts[COVERED_COUNT])
{
    static const char *const words[COVERED_COUNT] = {
        [COVERED_SKIPPED] = "left out of its checks, as being like earlier ones",
        [COVERED_SAMPLED] = "run only in part",
        [COVERED_COMPARED] = "compared",
        [COVERED_ROUNDED] = "different by rounding",
        [COVERED_EXCUSED] = "different for a reason noted above",
    };
    unsigned long launches = counts[COVERED_LAUNCHED];
    if (!launches)
        return;
    text_printf(out, "belay: note: mirrored %lu of %lu launch%s on Belay's device",
                counts[COVERED_MIRRORED], launches, launches == 1 ? "" : "es");
    for (enum coverage what = 0; what < COVERED_COUNT; what++)
        if (words[what] && counts[what])
            text_printf(out, "; %lu %s", counts[what], words[what]);
    text_puts(out, "\n");
}

static void print_summary(const struct session *session, const char *program, int ending)
{
    OWNED struct text summary = {0};
    if (session->has_calls) {
        bool has_gaps = session->has_unreported_gaps || session->coverage[COVERED_SKIPPED];
        put_coverage(&summary, session->coverage);
        text_puts(&summary, "belay: ");
        put_totals(&summary, session);
        text_puts(&summary, has_gaps ? "; not everything was checked" : "");
    } else {
        text_printf(&summary, "%s'%s' made no OpenCL call through Belay, so nothing was checked",
                    render_prefix(SEVERITY_WARNING), program);
    }
    if (WIFSIGNALED(ending))
        text_printf(&summary, "; the program was ended by signal %d (%s)", WTERMSIG(ending),
                    strsignal(WTERMSIG(ending)));
    text_puts(&summary, "\n");
    const char *log = settings_get()->log_path;
    if (session->has_calls && log && !is_per_process(log))
        finding_print("%s", text_string(&summary));
    else
        fputs(summary.bytes, stderr);
}

int run_program(char **program)
{
    int status, ending;
    const struct settings *settings = settings_get();
    if (!session_create())
        return cli_fail(EXIT_SETUP_FAILED, "cannot make shared memory: %s", strerror(errno));
    if ((status = check_suppressions(settings->suppress_path)) ||
        (status = check_imitation(settings->imitate)) ||
        (status = environment_prepare(settings->driver)) ||
        (status = prepare_output(settings->json_path)) ||
        (status = prepare_output(settings->log_path)) ||
        (status = prepare_output(settings->timeline_path)) ||
        (status = prepare_captures(settings->capture_path)))
        return status;
    settings_warn_of_idle(settings, render_prefix(SEVERITY_WARNING));
    char **words = settings->gdb ? gdb_wrap(program) : program;
    if (!words)
        return cli_fail(EXIT_SETUP_FAILED, "cannot make gdb's script: %s", strerror(errno));
    if ((status = supervise_program(words, &ending)))
        return status;
    if (!settings->gdb) /* under gdb, users often kill the program before it has reported */
        print_summary(session_get(), program[0], ending);
    if (settings->error_exitcode >= 0 && sum_of(session_get()->findings[SEVERITY_ERROR]))
        return settings->error_exitcode;
    return supervise_imitate(ending);
}

int cli_run(char **words)
{
    alloc_on_failure(cli_run_out_of_memory);
    return run_program(options_export(words));
}
