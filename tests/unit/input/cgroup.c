/* Control groups' limits, from made-up hierarchies. */
#include "base/cgroup.h"

#include <sys/stat.h>

#include "files.h"

static void make_folder(scratch *place, const char *name)
{
    char path[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, path, place->directory, name));
    assert_int_equal(mkdir(path, 0700), 0);
}

static void expect(scratch *place, const char *membership, uint64_t memory, uint64_t cores)
{
    const sbm_allowance allowance =
        sbm_cgroup_allowance(scratch_file(place, "membership", membership), place->directory);
    assert_int_equal(allowance.memory, memory);
    assert_int_equal(allowance.cores, cores);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    scratch *place = *state;
    make_folder(place, "job");
    make_folder(place, "job/step");
    scratch_file(place, "job/step/memory.max", "max\n");
    scratch_file(place, "job/step/cpu.max", "max 100000\n");
    expect(place, "0::/job/step\n", UINT64_MAX, UINT64_MAX);
    scratch_file(place, "job/memory.max", "8000000000\n");
    scratch_file(place, "job/cpu.max", "250000 100000\n");
    expect(place, "0::/job/step\n", 8000000000, 3);
    scratch_file(place, "job/step/memory.high", "5000\n");
    expect(place, "0::/job/step\n", 5000, 3);
    expect(place, "0::/\n", UINT64_MAX, UINT64_MAX);
}

static void version_1_is_found_at_the_mount_inside_a_container(void **state)
{
    scratch *place = *state;
    const char *membership = "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\nnonsense\n";
    make_folder(place, "memory");
    make_folder(place, "cpu,cpuacct");
    scratch_file(place, "memory/memory.limit_in_bytes", "268435456\n");
    scratch_file(place, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    scratch_file(place, "cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    expect(place, membership, 268435456, UINT64_MAX);
    scratch_file(place, "cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    expect(place, membership, 268435456, 1);
}

static void version_1_is_found_in_any_order_of_its_controllers(void **state)
{
    scratch *place = *state;
    make_folder(place, "cpu,cpuacct");
    make_folder(place, "cpu,cpuacct/job");
    scratch_file(place, "cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    scratch_file(place, "cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    expect(place, "3:cpuacct,cpu:/job\n", UINT64_MAX, 2);
    expect(place, "3:cpu:/job\n", UINT64_MAX, 2);
    expect(place, "3:cpuacct,cpu:/\n2:cpuset:/job\n", UINT64_MAX, UINT64_MAX);
    make_folder(place, "memory");
    scratch_file(place, "memory/memory.limit_in_bytes", "4096\n");
    expect(place, "4:blkio,memory:/job\n", 4096, UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(version_2_takes_the_tightest_ancestor),
        scratch_test(version_1_is_found_at_the_mount_inside_a_container),
        scratch_test(version_1_is_found_in_any_order_of_its_controllers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
