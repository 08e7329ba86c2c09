/* Runs random kernels on Belay's device and on the host, and compares what they write.
 *
 *   random_kernels SEED COUNT [WAY]     kernels SEED to SEED + COUNT - 1
 *   random_kernels SEED COUNT source    prints them instead
 *   random_kernels FILE.cl WAY          runs a kernel that was kept
 *
 * The device runs each batch of kernels in one way: the one that is named, or each in turn. Every
 * kernel is correct, so a finding or a failed call counts like a wrong result. A kernel that fails
 * is kept in the working folder. Settings are read once in a process, and a kernel may crash, so
 * each run of a batch has a process of its own. */
#include <err.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/file.h"
#include "device.h"
#include "generate.h"
#include "host.h"
#include "program/variant.h"
#include "support/scratch.h"

/* The limit on processor time ends an endless loop, however loaded the machine is. It leaves out
 * the compilers, which are other processes. */
enum { BATCH = 16, BATCH_CPU_SECONDS = 20, BATCH_SECONDS = 500, SOURCE_LIMIT_BYTES = 1 << 24 };

/* `long-kernel` and `unchecked` say nothing against a kernel. */
static const struct way {
    const char *name;
    enum simd needs;
    const char *simd, *checks, *timeout, *options;
    const char *imitated; /* a description of a device, or NULL */
} ways[] = {
    {"auto", SIMD_SSE, "auto", "default", "off", "", NULL},
    {"unchecked", SIMD_SSE, "auto", "none", "off", "", NULL},
    {"sse", SIMD_SSE, "sse", "default", "off", "", NULL},
    {"unoptimised", SIMD_SSE, "off", "default", "off", "-cl-opt-disable", NULL},
    {"polled", SIMD_SSE, "auto", "default", "1h", "", NULL},
    {"scalar", SIMD_SSE, "off", "default", "off", "", NULL},
    {"all-checks", SIMD_SSE, "auto", "all,-long-kernel,-unchecked", "off", "", NULL},
    {"auto", SIMD_SSE, "auto", "default", "off", "", NULL},
    {"sse-unchecked", SIMD_SSE, "sse", "none", "off", "", NULL},
    {"suspect", SIMD_SSE, "auto", "nan-origin,undefined-arithmetic", "off", "", NULL},
    {"auto", SIMD_SSE, "auto", "default", "off", "", NULL},
    {"lock-step", SIMD_SSE, "auto", "default", "off", "", "BELAY_LOCK_STEP_WIDTH 32"},
    {"sse-lock-step", SIMD_SSE, "sse", "default", "off", "", "BELAY_LOCK_STEP_WIDTH 32"},
    {"avx2", SIMD_AVX512, "avx2", "default", "off", "", NULL},
    {"avx2-unchecked", SIMD_AVX512, "avx2", "none", "off", "", NULL},
};

static struct outcomes {
    struct memory host[BATCH], device[BATCH];
} *outcomes; /* shared with the processes that fill them */

static const char *first_folder;

/* Correct kernels have them. The checks still run. */
static void allow_suspect_findings(void)
{
    scratch_write("allowed", "nan-origin *\nundefined-arithmetic *\n");
    setenv("BELAY_SUPPRESS", "allowed", 1);
    setenv("BELAY_LOG", "/dev/null", 1); /* which would count them */
    setenv("BELAY_JSON", "findings", 1);
}

/* On the host if `way` is NULL. */
static _Noreturn void run_child(const char *source, const struct way *way)
{
    alarm(BATCH_SECONDS);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = BATCH_CPU_SECONDS}, NULL);
    if (!freopen("messages", "a", stderr) || setvbuf(stderr, NULL, _IONBF, 0))
        abort();
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* or a failed assertion would be silent */
    if (way) {
        setenv("BELAY_SIMD", way->simd, 1);
        setenv("BELAY_CHECKS", way->checks, 1);
        setenv("BELAY_KERNEL_TIMEOUT", way->timeout, 1);
        setenv("BELAY_THREADS", "2", 1); /* the code that a kernel gets depends on their number */
        setenv("BELAY_LOG", "findings", 1);
        if (way->imitated) {
            scratch_write("imitated", way->imitated);
            setenv("BELAY_IMITATE", "imitated", 1);
        }
        if (strstr(way->checks, "nan-origin"))
            allow_suspect_findings();
        device_run(source, way->options, outcomes->device);
    } else {
        host_run(source, outcomes->host);
    }
    exit(EXIT_SUCCESS);
}

/* False if the process failed, or anything was reported. */
static bool run_apart(const char *source, const struct way *way, struct text *report)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_child(source, way);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        err(EXIT_FAILURE, "cannot run a batch");
    size_t length = report->length;
    file_read("findings", SOURCE_LIMIT_BYTES, report);
    if (status) {
        file_read("messages", SOURCE_LIMIT_BYTES, report);
        text_printf(report, "\nthe run on the %s failed: %s\n", way ? "device" : "host",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave up");
    }
    remove("findings");
    remove("messages");
    return report->length == length;
}

static bool is_same(const uint8_t *host, const uint8_t *device, struct region region,
                    struct text *report)
{
    size_t at = region.offset_bytes;
    if (!memcmp(host + at, device + at, region.size_bytes))
        return true;
    while (host[at] == device[at])
        at++;
    text_printf(report, "byte %zu of '%s' is %#x on the device and %#x on the host\n",
                at - region.offset_bytes, region.name, device[at], host[at]);
    return false;
}

/* Whether all of the `count` kernels of `source` agree. If not, `report` says why. */
static bool check(const char *source, size_t count, const struct way *way, struct text *report)
{
    if (!run_apart(source, NULL, report) || !run_apart(source, way, report))
        return false;
    bool agrees = true;
    for (size_t i = 0; i < count; i++) {
        const struct memory *host = &outcomes->host[i], *device = &outcomes->device[i];
        for (enum parameter region = FRONT; region <= VIEW; region++)
            agrees &= is_same(host->regions, device->regions, plan_region(region), report);
        agrees &= is_same(host->canvas, device->canvas, (struct region){"canvas", 0, CANVAS_BYTES},
                          report);
    }
    return agrees;
}

static void keep(const char *source, uint64_t seed, const struct way *way, const char *report)
{
    char *path = text_format("%s/random-%" PRIu64 ".cl", first_folder, seed);
    scratch_write(path, source);
    printf("%sreplay with: random_kernels %s %s\n\n", report, path, way->name);
    free(path);
}

/* How many fail. After a failure each kernel runs alone; if all then pass, the batch is kept. */
static size_t check_seeds(uint64_t seed, size_t count, const struct way *way)
{
    struct text source = {0}, report = {0};
    generate_program(seed, count, &source);
    size_t failures = 0;
    if (!check(text_string(&source), count, way, &report)) {
        for (size_t i = 0; count > 1 && i < count; i++)
            failures += check_seeds(seed + i, 1, way);
        if (!failures) {
            keep(text_string(&source), seed, way, text_string(&report));
            failures = count;
        }
    }
    text_free(&source);
    text_free(&report);
    return failures;
}

static const struct way *choose_way(const char *name, uint64_t batch)
{
    size_t count = 1;
    while (count < COUNT(ways) && ways[count].needs <= variant_resolve_simd(SIMD_AUTO))
        count++;
    for (size_t i = 0; name && i < COUNT(ways); i++)
        if (!strcmp(ways[i].name, name))
            return &ways[i];
    if (name)
        errx(EXIT_FAILURE, "no way is named '%s'", name);
    return &ways[batch % count];
}

static void begin(void)
{
    first_folder = getcwd(NULL, 0);
    outcomes =
        mmap(NULL, sizeof *outcomes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!first_folder || outcomes == MAP_FAILED || scratch_enter(NULL))
        err(EXIT_FAILURE, "cannot set up");
    plan_input(); /* made once, for all children */
}

static int end(uint64_t failures, uint64_t total)
{
    printf("%" PRIu64 " of %" PRIu64 " kernels agree\n", total - failures, total);
    return scratch_leave(NULL) || failures;
}

static int replay(const char *path, const struct way *way)
{
    struct text source = {0}, report = {0};
    if (!file_read(path, SOURCE_LIMIT_BYTES, &source))
        err(EXIT_FAILURE, "cannot read %s", path);
    size_t count = 0;
    const char *rest = text_string(&source);
    for (struct plan plan; plan_read(&rest, &plan);)
        count++;
    if (!count || count > BATCH)
        errx(EXIT_FAILURE, "%s needs 1 to %d '// launch' lines", path, BATCH);
    begin();
    bool agrees = check(text_string(&source), count, way, &report);
    fputs(text_string(&report), stdout);
    text_free(&source);
    text_free(&report);
    return end(agrees ? 0 : count, count);
}

static uint64_t parse_number(const char *word)
{
    char *rest = NULL;
    uint64_t number = strtoull(word, &rest, 10);
    if (*rest || *word < '0' || *word > '9')
        errx(EXIT_FAILURE, "'%s' is not a whole number", word);
    return number;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4)
        errx(EXIT_FAILURE, "expected SEED COUNT [WAY|source], or FILE.cl WAY");
    if (argc == 3 && strstr(argv[1], ".cl"))
        return replay(argv[1], choose_way(argv[2], 0));
    uint64_t first = parse_number(argv[1]), total = parse_number(argv[2]), failures = 0;
    const char *name = argv[3];
    if (name && !strcmp(name, "source")) {
        struct text source = {0};
        generate_program(first, total, &source);
        fputs(text_string(&source), stdout);
        text_free(&source);
        return EXIT_SUCCESS;
    }
    choose_way(name, 0);
    begin();
    for (uint64_t done = 0; done < total; done += BATCH)
        failures += check_seeds(first + done, MIN(BATCH, total - done),
                                choose_way(name, (first + done) / BATCH));
    return end(failures, total);
}
