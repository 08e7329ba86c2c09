/* Runs each kernel of faults.cl with and without its fault, and compares the report with the one
 * that the source expects. Each set of settings has a process of its own. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "rig.h"

enum { MAX_CASES = 200, WORD_BYTES = 48 };

static struct expectation {
    char name[WORD_BYTES], kind[WORD_BYTES], effect[WORD_BYTES], object[WORD_BYTES],
        first[WORD_BYTES], count[WORD_BYTES];
    int line;
} cases[MAX_CASES];
static size_t case_count;

static const struct mode {
    const char *simd, *on_fault, *timeout;
    const char *only; /* the start of the names of the cases to run */
} modes[] =
    {
        {"auto", "fail", "off", ""},          {"off", "fail", "off", ""},
        {"auto", "continue", "off", "write"}, {"auto", "continue", "off", "barrier"},
        {"auto", "fail", "100ms", "endless"}, {"off", "fail", "100ms", "endless"},
},
  *mode;

static struct text source;
static cl_program program;

/* A case's name and its expectation may come in either order. */
static void read_cases(void)
{
    char *copy = strdup(text_string(&source)), *rest = copy;
    size_t names = 0;
    for (int number = 2; rest && case_count < MAX_CASES && names < MAX_CASES; number++) {
        const char *line = strsep(&rest, "\n"), *mark = strstr(line, "//! ");
        names += sscanf(line, "CASE(%47[^)]", cases[names].name) == 1;
        struct expectation *next = &cases[case_count];
        if (mark && mark[4] != 'K' &&
            sscanf(mark, "//! %47s %47s %47s %47s %47s", next->kind, next->effect, next->object,
                   next->first, next->count) == 5)
            cases[case_count++].line = number;
    }
    free(copy);
    if (names != case_count)
        abort();
}

static void assert_number(const char *expected, const json_t *got)
{
    if (strcmp(expected, "-") != 0)
        assert_int_equal(json_integer_value(got), strtol(expected, NULL, 10));
}

static void check_finding(const struct expectation *expected)
{
    json_t *findings = rig_findings(expected->name), *finding = json_array_get(findings, 0);
    json_t *place = json_object_get(finding, "kernel");
    assert_int_equal(json_array_size(findings), 1);
    assert_string_equal(json_string_value(json_object_get(finding, "kind")), expected->kind);
    assert_string_equal(json_string_value(json_object_get(finding, "severity")),
                        strcmp(expected->effect, "warns") ? "error" : "warning");
    assert_int_equal(json_integer_value(json_object_get(place, "line")), expected->line);
    assert_number(expected->first, json_array_get(json_object_get(place, "work_item"), 0));
    assert_number(expected->count, json_object_get(finding, "count"));
    if (strcmp(expected->object, "-") != 0) {
        assert_non_null(json_object_get(place, "argument"));
        assert_string_equal(json_string_value(json_object_get(place, "argument")),
                            expected->object);
    }
    json_decref(findings);
}

/* All that a kernel can rightly read is non-zero, and all that it rightly writes is not 1. */
static void check_effect(const struct expectation *expected)
{
    if (!strcmp(expected->effect, "zero")) {
        long zeros = 0;
        for (size_t i = 0; i < ITEMS; i++)
            zeros += rig.rows[ROW_SEEN][i] == 0;
        assert_int_equal(rig.rows[ROW_SEEN][strtol(expected->first, NULL, 10)], 0);
        assert_int_equal(zeros, strtol(expected->count, NULL, 10));
    } else if (!strcmp(expected->name, "write_past_end")) {
        assert_int_equal(rig.rows[ROW_OUT][ITEMS - 1], 2); /* the good writes are made */
    } else if (!strcmp(expected->name, "read_only_write")) {
        assert_int_equal(rig.rows[ROW_IN][ITEMS - 1], 2);
    } else if (!strcmp(expected->name, "misaligned_vector")) {
        assert_int_equal(rig.rows[ROW_OUT][0] + 10 * rig.rows[ROW_OUT][32], 21);
    }
}

static void test_case(void **state)
{
    const struct expectation *expected = *state;
    bool has_timeout = strcmp(mode->timeout, "off") != 0;
    cl_kernel kernel = opencl_kernel_of(program, expected->name);
    /* On a busy machine even a correct kernel may meet the timeout. */
    if (!has_timeout && strcmp(expected->kind, "stack-overflow") != 0) {
        assert_true(rig_launch(kernel, 0, NULL));
        json_t *findings = rig_findings(expected->name);
        assert_int_equal(json_array_size(findings), 0);
        json_decref(findings);
    }
    if (has_timeout || strcmp(expected->kind, "kernel-timeout") != 0) {
        bool must_fail = !strcmp(expected->effect, "fails") && !strcmp(mode->on_fault, "fail");
        assert_int_equal(rig_launch(kernel, 1, NULL), !must_fail);
        check_finding(expected);
        check_effect(expected);
    }
    assert_cl(clReleaseKernel(kernel));
}

static int set_up(void **state)
{
    rig_set_up(state);
    program = rig_build(text_string(&source));
    return 0;
}

static int tear_down(void **state)
{
    assert_cl(clReleaseProgram(program));
    return rig_tear_down(state);
}

static int run_cases(void)
{
    static struct CMUnitTest tests[MAX_CASES];
    size_t count = 0;
    for (size_t i = 0; i < case_count; i++)
        if (!strncmp(cases[i].name, mode->only, strlen(mode->only)))
            tests[count++] =
                (struct CMUnitTest){cases[i].name, test_case, .initial_state = &cases[i]};
    return !count || _cmocka_run_group_tests(mode->simd, tests, count, set_up, tear_down);
}

/* A warning must not stop the program, and an error must. */
static int run_to_abort(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    set_up(NULL);
    rig_launch(opencl_kernel_of(program, "read_only_write"), 1, NULL);
    cl_kernel kernel = opencl_kernel_of(program, "write_past_end");
    rig_launch(kernel, 0, NULL);
    scratch_leave(NULL);
    kill(getppid(), SIGUSR1);
    return rig_launch(kernel, 1, NULL);
}

static int run_apart(const struct mode *settings, int (*run)(void))
{
    int status = -1;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        mode = settings;
        setenv("BELAY_SIMD", mode->simd, 1);
        setenv("BELAY_ON_FAULT", mode->on_fault, 1);
        setenv("BELAY_KERNEL_TIMEOUT", mode->timeout, 1);
        exit(run());
    }
    waitpid(child, &status, 0);
    return status;
}

static bool aborts_at_first_error(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int status = run_apart(&(struct mode){"auto", "abort", "off", ""}, run_to_abort);
    sigpending(&signals);
    bool is_right =
        sigismember(&signals, SIGUSR1) && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
    printf("--on-fault=abort %s\n", is_right ? "stops at the first error" : "FAILED");
    return is_right;
}

int main(void)
{
    if (!file_read(CASES_DIR "/faults.cl", SIZE_MAX / 2, &source))
        return EXIT_FAILURE;
    read_cases();
    bool is_failed = !aborts_at_first_error();
    for (size_t i = 0; i < COUNT(modes); i++)
        is_failed |= run_apart(&modes[i], run_cases) != 0;
    text_free(&source);
    return is_failed;
}
