/* Builds from inside a process that is in an awkward state, and what the cache must notice. */
#include <errno.h>
#include <libgen.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "front/building.h"
#include "program/client.h"
#include "program/container.h"
#include "program/native.h"

static const char source[] = "kernel void k(global int *a) { a[get_global_id(0)] = 1; }";

static struct native *load(const struct program *program, uint32_t flags, struct text *log)
{
    struct variant variant = {.flags = flags, .simd = SIMD_OFF};
    struct native_order order = native_order_open(program, program->kernels, &variant);
    struct native_file file = {0};
    struct native *native = native_load_cached(&order);
    if (!native && native_compile(&order, false, NULL, &file, log))
        native = native_load(&order, &file, log);
    text_free(&file.bytes);
    native_order_close(&order);
    return native;
}

static bool builds_and_loads(void)
{
    struct build_request request = request_of(source, NULL);
    struct program *program;
    struct text log = {0};
    struct native *native =
        program_build(&request, &program, &log) == BUILD_OK ? load(program, 0, &log) : NULL;
    bool is_loaded = native;
    native_destroy(native);
    program_destroy(program);
    text_free(&log);
    return is_loaded;
}

static pid_t start_child(bool (*run)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(run() ? 0 : 1);
    return child;
}

static int status_of(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool with_children_ignored(void)
{
    signal(SIGCHLD, SIG_IGN);
    return builds_and_loads();
}

static bool with_signals_blocked(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    return builds_and_loads();
}

static bool with_streams_closed(void)
{
    close_range(0, ~0U, 0);
    return builds_and_loads() && write(0, "", 1) < 0 && write(1, "", 1) < 0 && write(2, "", 1) < 0;
}

static bool with_a_hostile_environment(void)
{
    scratch_write("libLLVM.so.22.1", "not a library");
    setenv("LD_LIBRARY_PATH", scratch_folder, 1);
    setenv("LD_PRELOAD", "libLLVM.so.22.1", 1);
    setenv("PATH", "", 1);
    setenv("TMPDIR", "/nowhere", 1);
    return builds_and_loads();
}

static bool with_the_folder_removed(void)
{
    return !mkdir("gone", 0700) && !chdir("gone") && !rmdir("../gone") && builds_and_loads();
}

static bool with_our_socket_replaced(void)
{
    bool is_built = builds_and_loads();
    close_range(3, ~0U, 0);
    int ends[2];
    char byte = 0;
    return is_built && !pipe(ends) && builds_and_loads() && write(ends[1], "x", 1) == 1 &&
           read(ends[0], &byte, 1) == 1 && byte == 'x';
}

static bool leaving_no_child(void)
{
    return builds_and_loads() && waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD;
}

static void builds_without_a_cache_in_any_process(void **state)
{
    (void)state;
    scratch_write("belay", "a file in the cache's way");
    bool (*const cases[])(void) = {with_children_ignored,   with_signals_blocked,
                                   with_streams_closed,     with_a_hostile_environment,
                                   with_the_folder_removed, with_our_socket_replaced,
                                   leaving_no_child};
    for (size_t i = 0; i < COUNT(cases); i++)
        if (status_of(start_child(cases[i])))
            fail_msg("case %zu failed", i);
}

/* The driver has one socket to the server, and one for the request. Linux numbers the two ends of a
 * pair one after the other. */
static bool has_only_the_drivers_sockets(void)
{
    ino_t inodes[2] = {0};
    size_t count = 0;
    struct stat status;
    for (int fd = 3; fd < 256; fd++) {
        if (fstat(fd, &status) || !S_ISSOCK(status.st_mode))
            continue;
        if (count == COUNT(inodes))
            return false;
        inodes[count++] = status.st_ino;
    }
    return inodes[0] + 1 != inodes[1] && inodes[1] + 1 != inodes[0];
}

static void *build_and_say_so(void *is_done)
{
    builds_and_loads();
    *(atomic_bool *)is_done = true;
    return NULL;
}

/* A child that kept the compiler's end of the socket would hide from us that the compiler has gone,
 * and the next build would wait for it. */
static bool forking_while_the_compiler_starts(void)
{
    close_range(3, ~0U, 0);
    atomic_bool is_done = false;
    pthread_t thread;
    if (pthread_create(&thread, NULL, build_and_say_so, (void *)&is_done))
        return false;
    int status = 0;
    while (!is_done && !status) {
        pid_t child = fork();
        if (child == 0)
            _exit(!has_only_the_drivers_sockets());
        waitpid(child, &status, 0);
    }
    return !pthread_join(thread, NULL) && !status;
}

static void gives_no_child_the_compilers_end_of_the_socket(void **state)
{
    (void)state;
    assert_int_equal(status_of(start_child(forking_while_the_compiler_starts)), 0);
}

static bool without_the_compiler(void)
{
    struct sock_filter refuse_sockets[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT(refuse_sockets), refuse_sockets};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
    return builds_and_loads();
}

static void shares_a_cache_that_then_needs_no_compiler(void **state)
{
    (void)state;
    assert_int_equal(status_of(start_child(without_the_compiler)), 1 << 8);
    pid_t children[16];
    for (size_t i = 0; i < COUNT(children); i++)
        children[i] = start_child(builds_and_loads);
    for (size_t i = 0; i < COUNT(children); i++)
        assert_int_equal(status_of(children[i]), 0);
    assert_int_equal(scratch_count("belay/*.*"), 2);
    assert_int_equal(status_of(start_child(without_the_compiler)), 0);

    glob_t entries;
    assert_int_equal(glob("belay/*.*", 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_int_equal(truncate(entries.gl_pathv[i], 600), 0);
    globfree(&entries);
    assert_true(builds_and_loads());
    assert_int_equal(status_of(start_child(without_the_compiler)), 0);
}

static void expect_kernel_named(const char *name)
{
    struct program *program = build("#include \"outer.h\"\nkernel void NAME() {}", "-Ia -Ib -Ic");
    assert_string_equal(program->kernels->name, name);
    program_destroy(program);
}

static void notices_changed_and_shadowed_headers(void **state)
{
    (void)state;
    assert_false(mkdir("a", 0700) || mkdir("b", 0700) || mkdir("c", 0700));
    scratch_write("b/outer.h", "#include \"inner.h\"");
    const char *steps[][3] = {{"c/inner.h", "#define NAME one", "one"},
                              {"c/inner.h", "#define NAME two", "two"},
                              {"a/inner.h", "#define NAME three", "three"},
                              {"b/inner.h", "#define NAME four", "four"},
                              {"outer.h", "#define NAME five", "five"}};
    for (size_t i = 0; i < COUNT(steps); i++) {
        scratch_write(steps[i][0], steps[i][1]);
        expect_kernel_named(steps[i][2]);
        assert_int_equal(scratch_count("belay/*.build"), 1);
    }
}

static void notices_a_header_that_shadows_one_of_clangs(void **state)
{
    (void)state;
    static const char text[] = "#include <stdbool.h>\nkernel void NAME() {}";
    program_destroy(build(text, NULL));
    scratch_write("stdbool.h", "#define NAME own");
    struct program *program = build(text, NULL);
    assert_string_equal(program->kernels->name, "own");
    program_destroy(program);
}

static void caches_no_build_that_asks_about_its_surroundings(void **state)
{
    (void)state;
    scratch_write("date.h", "constant char when[] = __DATE__;");
    scratch_write("data", "x");
    static const char *const cases[][2] = {
        {"constant char when[] = __TIME__;", "-Werror"},
        {"constant char when[] = T;", "-DT=__TIME__"},
        {"constant char when[] = T;", "-w -DT=__TI##MESTAMP__"},
        {"#define OF(x) __##x##__\nconstant char when[] = OF(DATE);", "-w"},
        {"constant char when[] = __TI\\\nME__;", NULL},
        {"", "-include date.h"},
        {"#if HAS(\"later.h\")\n#endif", "-DHAS=__has_include"},
        {"#if defined __has_include && __has_include(<later.h>)\n#endif", NULL},
        {"constant char bytes[] = {\n#  embed \"data\"\n};", "-w"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        program_destroy(build(cases[i][0], cases[i][1]));
        if (scratch_count("belay/*.build"))
            fail_msg("case %zu was cached", i);
    }
    program_destroy(build("// __TIME__\n#if 0\n__DATE__\n#endif\nkernel void embed() {}", NULL));
    assert_int_equal(scratch_count("belay/*.build"), 1);
}

static void gives_debuggers_the_source(void **state)
{
    (void)state;
    struct text log = {0};
    struct program *program = build(source, "-g");
    native_destroy(load(program, 0, &log));
    expect_log(&log, NULL);
    program_destroy(program);
    glob_t found;
    assert_int_equal(glob("belay/*.source/program.cl", 0, NULL, &found), 0);
    assert_int_equal(glob("belay/*.so", GLOB_APPEND, NULL, &found), 0);
    struct text text = {0};
    struct text object = {0};
    assert_true(file_read(found.gl_pathv[0], 1 << 20, &text));
    assert_true(file_read(found.gl_pathv[1], 1 << 20, &object));
    assert_string_equal(text.bytes, source);
    const char *folder = dirname(found.gl_pathv[0]);
    assert_non_null(memmem(object.bytes, object.length, folder, strlen(folder)));
    text_free(&text);
    text_free(&object);
    globfree(&found);
}

static void stops_a_runaway_and_carries_on(void **state)
{
    (void)state;
    static const char endless[] = "#include \"never\"";
    assert_int_equal(mkfifo("never", 0600), 0);
    struct text request = {0};
    struct text reply = {0};
    struct text log = {0};
    record_put_number(&request, REQUEST_COMMAND, COMMAND_BUILD);
    record_put_number(&request, REQUEST_TIME_LIMIT_MS, 200);
    container_put_file(&request, REQUEST_SOURCE, "a.cl", (struct bytes){endless, strlen(endless)});
    assert_int_equal(client_call(&request, NULL, &reply, &log), BUILD_FAILED);
    expect_log(&log, "longer than the limit of 0.2 s");
    text_free(&request);
    text_free(&reply);
    assert_true(builds_and_loads());
}

static void survives_each_allocation_failing(void **state)
{
    (void)state;
    assert_true(builds_and_loads());
    long count = 0;
    for (bool has_failed = true; has_failed; count++) {
        alloc_fail_after(count);
        bool is_loaded = builds_and_loads();
        has_failed = !alloc_is_failure_pending();
        alloc_fail_after(-1);
        assert_true(is_loaded || has_failed);
    }
    assert_true(count > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(builds_without_a_cache_in_any_process),
        SCRATCH_TEST(gives_no_child_the_compilers_end_of_the_socket),
        SCRATCH_TEST(shares_a_cache_that_then_needs_no_compiler),
        SCRATCH_TEST(notices_changed_and_shadowed_headers),
        SCRATCH_TEST(notices_a_header_that_shadows_one_of_clangs),
        SCRATCH_TEST(caches_no_build_that_asks_about_its_surroundings),
        SCRATCH_TEST(gives_debuggers_the_source),
        SCRATCH_TEST(stops_a_runaway_and_carries_on),
        SCRATCH_TEST(survives_each_allocation_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
