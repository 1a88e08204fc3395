/* Free memory, other users and absent GPUs, read from made-up trees. */
#include "system/host.h"
#include "system/system.h"
#include "tree.h"

#include <unistd.h>

#define KFD "sys/class/kfd/kfd/"
#define MEMINFO "proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    8000 kB\n"
#define GPU_COUNT 4

static int set_up(void **state)
{
    static Phrase root;
    root = tree_make();
    *state = root.text;
    return 0;
}

static int tear_down(void **state)
{
    tree_remove(*state);
    return 0;
}

static void nothing_read_is_unknown_not_zero(void **state)
{
    assert_int_equal(system_free_bytes(*state, 0), UNKNOWN);
    TREE_WRITE(*state, MEMINFO);
    assert_int_equal(system_free_bytes(*state, 0), 8000 * KIB);
}

static void a_node_counts_its_reclaimable_pages(void **state)
{
    const char *node =
        "Node 1 MemTotal: 4000 kB\nNode 1 MemFree: 100 kB\nNode 1 Active(anon): 900 kB\n"
        "Node 1 Active(file): 20 kB\nNode 1 Inactive(file): 300 kB\nNode 1 SReclaimable: 4 kB\n";
    TREE_WRITE(*state, MEMINFO, "sys/devices/system/node/node1/meminfo", node);
    assert_int_equal(system_free_bytes(*state, 1), 424 * KIB);
    assert_int_equal(system_free_bytes(*state, UNKNOWN), 8000 * KIB);
}

static void the_tightest_cgroup_counts_its_cache_as_free(void **state)
{
    TREE_WRITE(*state, MEMINFO, "proc/self/cgroup", "0::/job/step\n", "sys/fs/cgroup/job/step/memory.max",
               "max\n", "sys/fs/cgroup/job/memory.max", "10000\n", "sys/fs/cgroup/job/memory.current",
               "9000\n", "sys/fs/cgroup/job/memory.stat",
               "anon 5000\nfile 4000\ninactive_file 3000\nactive_file 500\n");
    assert_int_equal(system_free_bytes(*state, UNKNOWN), 4500);
    TREE_WRITE(*state, "sys/fs/cgroup/job/step/memory.high", "700\n", "sys/fs/cgroup/job/step/memory.current",
               "900\n");
    assert_int_equal(system_free_bytes(*state, UNKNOWN), 0);
}

static void version_1_is_read_at_the_top_of_a_container(void **state)
{
    TREE_WRITE(*state, MEMINFO, "proc/self/cgroup", "4:memory:/docker/1\n0::/\n",
               "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(system_free_bytes(*state, UNKNOWN), 8000 * KIB);
    TREE_WRITE(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n",
               "sys/fs/cgroup/memory/memory.usage_in_bytes", "4000\n", "sys/fs/cgroup/memory/memory.stat",
               "inactive_file 1\ntotal_inactive_file 2000\n");
    assert_int_equal(system_free_bytes(*state, UNKNOWN), 3000);
}

/* Nodes 1 and 2 are a hive; 3 and 4 are one gfx942's partitions. A node's gpu_id is ten times its number. */
static void write_driver(const char *root)
{
    static const int locations[GPU_COUNT] = {0x100, 0x200, 0x300, 0x301};
    TREE_WRITE(root, KFD "topology/nodes/0/properties", "cpu_cores_count 8\nsimd_count 0\n");
    for (int node = 1; node <= GPU_COUNT; node++) {
        Phrase path;
        char text[256];
        TEXT_FORMAT(path.text, KFD "topology/nodes/%d/properties", node);
        TEXT_FORMAT(text,
                    "simd_count %d\nio_links_count 2\nlocation_id %d\nhive_id %d\ndrm_render_minor "
                    "%d\ngfx_target_version %d\n",
                    node <= 2 ? 8 : 4, locations[node - 1], node <= 2 ? 7 : 0, 127 + node,
                    node <= 2 ? 90010 : 90402);
        TREE_WRITE(root, path.text, text);
        TEXT_FORMAT(path.text, KFD "topology/nodes/%d/gpu_id", node);
        TEXT_FORMAT(text, "%d\n", 10 * node);
        TREE_WRITE(root, path.text, text);
    }
}

/* As a runtime describes the nodes whose bits are set. The variable may be nullptr. */
static Report seen_by_runtime(unsigned nodes, const char *visible)
{
    Report report;
    report_init(&report);
    report.environment.backend = BACKEND_HSA;
    for (int node = 1; node <= GPU_COUNT; node++)
        if (nodes >> node & 1)
            machine_add_device(&report.machine, DEVICE_GPU)->kfd_gpu_id = INT64_C(10) * node;
    machine_init_links(&report.machine);
    if (visible) {
        Setting *setting = APPEND(report.environment.settings, report.environment.setting_count);
        TEXT_SET(setting->name, "ROCR_VISIBLE_DEVICES");
        TEXT_SET(setting->value, visible);
    }
    return report;
}

static unsigned busy_nodes(const char *root, unsigned nodes, int user_pid)
{
    Report report = seen_by_runtime(nodes, nullptr);
    unsigned busy = 0;
    system_annotate(root, &(Pids){&user_pid, 1}, &report);
    for (int i = 0; i < report.machine.device_count; i++)
        busy |= (unsigned)report.machine.devices[i].busy << report.machine.devices[i].kfd_node;
    report_free(&report);
    return busy;
}

static void a_user_makes_its_hive_or_its_package_busy(void **state)
{
    write_driver(*state);
    TREE_WRITE(*state, KFD "proc/50/vram_10", "0\n", KFD "proc/50/vram_40", "0\n");
    assert_int_equal(busy_nodes(*state, 0x1e, 50), 0);
    TREE_WRITE(*state, KFD "proc/50/vram_10", "4096\n");
    assert_int_equal(busy_nodes(*state, 0x1e, 50), 0x06);
    assert_int_equal(busy_nodes(*state, 0x1c, 50), 0x04);
    TREE_WRITE(*state, KFD "proc/60/queues/0/gpuid", "40\n");
    assert_int_equal(busy_nodes(*state, 0x1e, 50), 0x06);
    assert_int_equal(busy_nodes(*state, 0x1e, 60), 0x18);
}

static void a_user_of_a_hidden_gpu_makes_only_a_partly_hidden_hive_busy(void **state)
{
    write_driver(*state);
    TREE_WRITE(*state, KFD "topology/nodes/1/properties", "unreadable: errno 1\n", KFD "proc/50/vram_10",
               "4096\n");
    assert_int_equal(busy_nodes(*state, 0x1c, 50), 0x04);
}

static void only_users_from_before_the_runtime_started_count(void **state)
{
    write_driver(*state);
    TREE_WRITE(*state, KFD "proc/50/vram_30", "8192\n", KFD "proc/91234/vram_10", "1073741824\n");
    assert_int_equal(busy_nodes(*state, 0x1e, 50), 0x18);
    assert_int_equal(busy_nodes(*state, 0x1e, 7), 0);
}

static void without_the_drivers_list_idleness_is_not_known(void **state)
{
    Report report = seen_by_runtime(0x1e, nullptr);
    write_driver(*state);
    assert_false(system_mark_busy(*state, 0, &report.machine));
    TREE_WRITE(*state, KFD "proc/50/vram_10", "0\n");
    assert_true(system_mark_busy(*state, 0, &report.machine));
    report_free(&report);
}

static void expect_finding(const char *root, Report report, FindingKind kind, const char *words)
{
    system_annotate(root, &(Pids){}, &report);
    assert_int_equal(report.finding_count, 1);
    assert_int_equal(report.findings[0].kind, kind);
    assert_non_null(strstr(report.findings[0].message, words));
    report_free(&report);
}

static void each_absence_has_its_reason(void **state)
{
    write_driver(*state);
    expect_finding(*state, seen_by_runtime(0x06, nullptr), FINDING_MISSING_GPU,
                   "too old for gfx942, which needs ROCm 5.7");
    expect_finding(*state, seen_by_runtime(0x06, "1, 0"), FINDING_HIDDEN_GPU, "ROCR_VISIBLE_DEVICES");
    expect_finding(*state, seen_by_runtime(0x06, "0,1,1,2"), FINDING_HIDDEN_GPU, "ROCR_VISIBLE_DEVICES");
    TREE_WRITE(*state, "rocm-bw/dev/dri/renderD128", "errno 2\n");
    expect_finding(*state, seen_by_runtime(0x1c, nullptr), FINDING_HIDDEN_GPU, "render file");
}

static void indices_skip_gpus_that_do_not_open(void **state)
{
    Report report = seen_by_runtime(0x10, "2");
    write_driver(*state);
    TREE_WRITE(*state, "rocm-bw/dev/dri/renderD128", "errno 1\n");
    system_annotate(*state, &(Pids){}, &report);
    assert_int_equal(report.machine.devices[0].physical_index, 2);
    assert_int_equal(report.machine.devices[0].partition, 1);
    assert_string_equal(report.machine.devices[0].bdf, "0000:03:00.0");
    report_free(&report);
}

static void expect_cause(const char *root, const char *visible, const char *words)
{
    Report report = seen_by_runtime(0, visible);
    Error error = {"the ROCm runtime shows no GPU"};
    system_explain_failure(root, BACKEND_HSA, &report, &error);
    assert_non_null(strstr(error.message, words));
    report_free(&report);
}

static void a_failure_names_its_cause(void **state)
{
    expect_cause(*state, nullptr, "No AMD GPU");
    write_driver(*state);
    expect_cause(*state, "2", "too old for gfx942");
    expect_cause(*state, "", "ROCR_VISIBLE_DEVICES=\"\" hides every GPU");
    expect_cause(*state, "9,0", "hides every GPU");
    TREE_WRITE(*state, "rocm-bw/dev/dri/renderD129", "errno 13\ngroup video\n");
    expect_cause(
        *state, nullptr,
        "/dev/dri/renderD129, which belongs to group video. Join that group (sudo usermod -aG video");
    TREE_WRITE(*state, "rocm-bw/dev/kfd", "errno 2\n");
    expect_cause(*state, nullptr, "--device /dev/kfd");
}

static void add_card(const char *root, const char *bdf, const char *uevent)
{
    Phrase class;
    Phrase path;
    TEXT_FORMAT(class.text, "sys/bus/pci/devices/%s/class", bdf);
    TEXT_FORMAT(path.text, "sys/bus/pci/devices/%s/uevent", bdf);
    TREE_WRITE(root, class.text, "0x030000\n", path.text, uevent);
}

static void cards_choose_the_back_end_before_integrated_graphics(void **state)
{
    add_card(*state, "0000:01:00.0", "PCI_ID=1A03:2000\n");
    assert_int_equal(system_choose_backend(*state), BACKEND_HOST);
    add_card(*state, "0000:02:00.0", "DRIVER=amdgpu\nPCI_ID=1002:164E\n");
    assert_int_equal(system_choose_backend(*state), BACKEND_HSA);
    add_card(*state, "0000:03:00.0", "DRIVER=nvidia\nPCI_ID=10DE:2330\n");
    assert_int_equal(system_choose_backend(*state), BACKEND_CUDA);
    add_card(*state, "0000:04:00.0", "DRIVER=amdgpu\nPCI_ID=1002:740F\n");
    assert_int_equal(system_choose_backend(*state), BACKEND_HSA);
}

static void a_refresh_sees_new_errors_but_leaves_a_sleeping_gpu_alone(void **state)
{
#define CARD "sys/bus/pci/devices/0000:01:00.0/"
    Report report = seen_by_runtime(0x02, nullptr);
    const Device *gpu = report.machine.devices;
    write_driver(*state);
    add_card(*state, "0000:01:00.0", "DRIVER=amdgpu\nPCI_ID=1002:740F\n");
    TREE_WRITE(*state, CARD "pcie_replay_count", "4294967295\n");
    system_annotate(*state, &(Pids){}, &report);
    assert_int_equal(gpu->replay_count, UNKNOWN);
    assert_int_equal(pci_error_count(&gpu->pci), UNKNOWN);

    TREE_WRITE(*state, CARD "pcie_replay_count", "5\n", CARD "aer_dev_correctable",
               "Bad TLP 3\nTOTAL_ERR_COR 3\n", CARD "pp_dpm_pcie", "0: 2.5GT/s, x1 *\n1: 8.0GT/s, x8\n");
    system_refresh_links(*state, &report.machine);
    assert_int_equal(gpu->replay_count, 5);
    assert_int_equal(pci_error_count(&gpu->pci), 3);
    assert_string_equal(pcie_label(gpu->pci.link).text, "Gen3 x8");

    TREE_WRITE(*state, CARD "power/runtime_status", "suspended\n");
    system_refresh_links(*state, &report.machine);
    assert_true(gpu->suspended);
    assert_int_equal(gpu->replay_count, UNKNOWN);
    assert_false(pcie_known(gpu->pci.link));
    report_free(&report);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void a_kernels_missing_peer_options_are_named_unless_the_driver_is_amds(void **)
{
    Phrase root = tree_make();
    tree_write(root.text, (const char *const[]){
                              "boot/config-6.8",
                              "#\nCONFIG_PCI_P2PDMA=y\n# CONFIG_DMABUF_MOVE_NOTIFY is not set\n", nullptr});
    Folder top = folder_root(root.text);
    Environment packaged = {.kernel = "6.8", .driver = "amdgpu 6.10.5"};
    Environment in_tree = {.kernel = "6.8", .driver = "amdgpu (in-tree)"};
    host_read_peer_options(&top, &packaged);
    host_read_peer_options(&top, &in_tree);
    tree_remove(root.text);
    assert_string_equal(packaged.missing_options, "");
    assert_string_equal(in_tree.missing_options, "DMABUF_MOVE_NOTIFY, HSA_AMD_P2P");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernels_missing_peer_options_are_named_unless_the_driver_is_amds),
        TEST(nothing_read_is_unknown_not_zero),
        TEST(a_node_counts_its_reclaimable_pages),
        TEST(the_tightest_cgroup_counts_its_cache_as_free),
        TEST(version_1_is_read_at_the_top_of_a_container),
        TEST(a_user_makes_its_hive_or_its_package_busy),
        TEST(a_user_of_a_hidden_gpu_makes_only_a_partly_hidden_hive_busy),
        TEST(only_users_from_before_the_runtime_started_count),
        TEST(without_the_drivers_list_idleness_is_not_known),
        TEST(each_absence_has_its_reason),
        TEST(indices_skip_gpus_that_do_not_open),
        TEST(a_failure_names_its_cause),
        TEST(cards_choose_the_back_end_before_integrated_graphics),
        TEST(a_refresh_sees_new_errors_but_leaves_a_sleeping_gpu_alone),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
