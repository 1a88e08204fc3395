/* CPU quotas, read from made-up cgroup trees. */
#include "system/quota.h"
#include "tree.h"

#include <math.h>

static double quota_of(const char *const *files)
{
    Phrase root = tree_make();
    tree_write(root.text, files);
    double quota = quota_processors(root.text);
    tree_remove(root.text);
    return quota;
}

#define QUOTA_OF(...) quota_of((const char *const[]){"proc/self/cgroup", __VA_ARGS__, nullptr})

static void the_tightest_ancestor_counts(void **)
{
    assert_true(isinf(QUOTA_OF("0::/a\n", "sys/fs/cgroup/a/cpu.max", "max 100000\n")));
    assert_true(QUOTA_OF("0::/a/b\n", "sys/fs/cgroup/a/b/cpu.max", "400000 100000\n",
                         "sys/fs/cgroup/a/cpu.max", "150000 100000\n") == 1.5);
}

static void version_1_is_read_at_the_top_of_a_container(void **)
{
    assert_true(QUOTA_OF("5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us",
                         "50000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n") == 0.5);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_counts),
        cmocka_unit_test(version_1_is_read_at_the_top_of_a_container),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
