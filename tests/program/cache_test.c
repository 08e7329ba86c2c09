#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "program/cache.h"
#include "support/scratch.h"

static const char filler[3000];

static bool store(uint64_t key, uint64_t limit_bytes)
{
    struct cache_entry entry = cache_entry_create((struct digest){key, 0}, "test");
    entry.limit_bytes = limit_bytes;
    bool is_stored = cache_store(&entry, (struct bytes){filler, sizeof filler});
    free(entry.path);
    return is_stored;
}

static bool has(uint64_t key)
{
    struct cache_entry entry = cache_entry_create((struct digest){key, 0}, "test");
    struct text contents = {0};
    bool is_loaded = cache_load(&entry, &contents);
    assert_int_equal(contents.length, is_loaded ? sizeof filler : 0);
    text_free(&contents);
    free(entry.path);
    return is_loaded;
}

#define FIRST "belay/00000000000000000000000000000001.test"
#define SECOND "belay/00000000000000000000000000000002.test"

static void keeps_entries_private(void **state)
{
    (void)state;
    mode_t mask = umask(0);
    assert_false(has(1));
    assert_true(store(1, 1 << 20) && has(1));
    umask(mask);
    struct stat status;
    assert_true(stat("belay", &status) == 0 && (status.st_mode & 0777) == 0700);
    assert_true(stat(FIRST, &status) == 0 && (status.st_mode & 0777) == 0600);
    assert_int_equal(chmod("belay", 0777), 0);
    assert_false(has(1));
    assert_false(store(2, 1 << 20));
}

static void takes_damage_for_a_miss_and_replaces_it(void **state)
{
    (void)state;
    for (off_t length = 0; length < 4000; length += 499) {
        assert_true(store(1, 1 << 20) && has(1));
        assert_int_equal(truncate(FIRST, length), 0);
        assert_false(has(1));
    }
    assert_true(store(1, 1 << 20));
    assert_int_equal(rename(FIRST, SECOND), 0);
    assert_false(has(2));
    assert_int_equal(mkfifo(FIRST, 0600), 0);
    assert_false(has(1));
    assert_true(store(1, 1 << 20) && has(1));
}

static void stays_within_its_limit_and_keeps_what_is_used(void **state)
{
    (void)state;
    enum { MOST_ENTRIES = 64 };
    assert_true(store(1, 1 << 20) && store(2, 1 << 20));
    scratch_write("belay/notes.txt", "not an entry");
    scratch_write(FIRST ".a1B2c3", "left by a writer that was killed");
    struct cache_entry folder = cache_entry_create((struct digest){1, 0}, "test.source");
    cache_store_inside(&folder, "a.cl", (struct bytes){filler, sizeof filler});
    free(folder.path);
    assert_int_equal(scratch_count(FIRST ".source/a.cl"), 1);
    const char *aged[] = {FIRST ".source", FIRST, SECOND, FIRST ".a1B2c3", "belay/notes.txt"};
    for (size_t i = 0; i < COUNT(aged); i++)
        assert_int_equal(utimensat(AT_FDCWD, aged[i], (struct timespec[2]){{1, 0}, {1, 0}}, 0), 0);
    for (uint64_t key = 3; key < 300; key++) {
        assert_true(store(key, MOST_ENTRIES * 4096));
        assert_in_range(scratch_count("belay/0*"), 1, MOST_ENTRIES);
        if (key == 50)
            assert_true(has(1));
        if (key == 70)
            assert_true(has(1) && !has(2) && !scratch_count(FIRST ".*"));
    }
    assert_true(has(299));
    assert_int_equal(scratch_count("belay/notes.txt"), 1);
}

static void does_without_a_usable_folder(void **state)
{
    (void)state;
    scratch_write("belay", "a file is in the way");
    assert_false(store(1, 1 << 20) || has(1));
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("HOME", scratch_folder, 1);
    assert_true(store(1, 1 << 20));
    assert_int_equal(scratch_count(".cache/" FIRST), 1);
    unsetenv("HOME");
    assert_false(store(1, 1 << 20));
}

static void heeds_the_limit_on_file_size(void **state)
{
    (void)state;
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, old.rlim_max});
    bool is_stored = store(1, 1 << 20); /* writing would raise SIGXFSZ */
    setrlimit(RLIMIT_FSIZE, &old);
    assert_false(is_stored);
    assert_int_equal(scratch_count("belay/*"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(keeps_entries_private),
        SCRATCH_TEST(takes_damage_for_a_miss_and_replaces_it),
        SCRATCH_TEST(stays_within_its_limit_and_keeps_what_is_used),
        SCRATCH_TEST(does_without_a_usable_folder),
        SCRATCH_TEST(heeds_the_limit_on_file_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
