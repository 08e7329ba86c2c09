/* A folder of a test's own, which is also its working folder and holds its kernel cache. */
#ifndef BELAY_TESTS_SCRATCH_H
#define BELAY_TESTS_SCRATCH_H

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/check.h"

static char scratch_folder[64];

static inline int scratch_enter(void **state)
{
    (void)state;
    snprintf(scratch_folder, sizeof scratch_folder, "/tmp/belay-test-XXXXXX");
    return !mkdtemp(scratch_folder) || chdir(scratch_folder) ||
           setenv("XDG_CACHE_HOME", scratch_folder, 1);
}

static inline int scratch_remove_one(const char *path, const struct stat *status, int type,
                                     struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int scratch_leave(void **state)
{
    (void)state;
    return chdir("/") || nftw(scratch_folder, scratch_remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

static inline void scratch_write(const char *path, const char *contents)
{
    FILE *file = fopen(path, "we");
    if (!file)
        abort();
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

static inline size_t scratch_count(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;
    globfree(&found);
    return count;
}

#endif
