/* Reading the limits of control groups, from a folder that imitates /sys/fs/cgroup. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cpu/machine.h"
#include "support/check.h"

static char root[] = "cgroup-XXXXXX";

static void put(const char *name, const char *text)
{
    char path[256];
    (void)snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int set_up(void **state)
{
    (void)state;
    return !mkdtemp(root);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    (void)state;
    put("a/cpu.max", "250000 100000\n");
    put("a/memory.max", "max\n");
    put("a/b/cpu.max", "max 100000\n");
    put("a/b/memory.max", "1048576\n");
    struct cgroup_limits limits = machine_cgroup_limits(root, "0::/a/b\n");
    assert_int_equal(limits.cores, 3);
    assert_int_equal(limits.memory_bytes, 1048576);
    limits = machine_cgroup_limits(root, "0::/\nnonsense\n\n");
    assert_true(limits.cores == UINT64_MAX && limits.memory_bytes == UINT64_MAX);
}

static void version_1_finds_a_container_s_group_at_the_top(void **state)
{
    (void)state;
    put("cpu/cpu.cfs_quota_us", "50000\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("memory/memory.limit_in_bytes", "4096\n");
    struct cgroup_limits limits =
        machine_cgroup_limits(root, "4:memory:/docker/x\n2:cpuacct,cpu:/docker/x\n");
    assert_int_equal(limits.cores, 1);
    assert_int_equal(limits.memory_bytes, 4096);
    assert_true(machine_cgroup_limits(root, "3:cpuset:/\n").cores == UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_finds_a_container_s_group_at_the_top),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
