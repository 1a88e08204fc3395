/* Rates that owners and vendors have posted for real machines, and what the judge makes of each. */
#include "judged.h"
#include "unit.h"

static void assert_healthy(Report *report)
{
    assert_no_alarm(report);
    for (int i = 0; i < report->result_count; i++)
        assert_true(report->results[i].verdict <= VERDICT_PASS);
    report_free(report);
}

static void healthy_host_links_pass(void **)
{
    const struct {
        int device_id;
        PcieLink slot;
        PcieLink card;
        double gb_s[3];
    } rows[] = {
        {VEGA, GEN(3, 16), GEN(3, 16), {13.38, 14.31, 25.91}},    /* ROCm issue 787 */
        {RADEON_VII, GEN(3, 8), GEN(3, 16), {7.16, 7.16, 13.05}}, /* the same */
        {RADEON_VII, GEN(3, 4), GEN(3, 16), {3.58, 3.57, 5.92}},  /* the same */
        {POLARIS, GEN(3, 4), GEN(3, 16), {2.77, 2.84, 4.31}},     /* the same */
        {0x66a1, GEN(3, 16), GEN(4, 16), {13.75, 14.28, 25.91}},  /* ROCm issue 4793: an MI50 */
        {VEGA, GEN(3, 16), GEN(3, 16), {13.68, 14.29, 25.76}},    /* ROCm issue 1339 */
        {RADEON_VII, GEN(4, 8), GEN(3, 16), {7.18, 7.15, 13.05}}, /* ROCm issue 1495 */
        {NAVI_21, GEN(4, 8), GEN(4, 16), {14.11, 14.28, 25.83}},  /* the same */
        {0x73ef, GEN(4, 8), GEN(4, 8), {14.19, 14.28, 25.84}},    /* a laptop's RX 6700S */
        {NAVI_31, GEN(4, 16), GEN(4, 16), {28.41, 29.01, 48.23}}, /* ROCm issue 2253 */
        {MI100, GEN(4, 16), GEN(4, 16), {28.35, 28.53, 51.81}},   /* rccl issue 1370 */
        {MI210, GEN(4, 16), GEN(4, 16), {28, 28, 45}},            /* rocm_bandwidth_test issue 129 */
        {MI210, GEN(4, 16), GEN(4, 16), {27.0, 28.2, 40.5}},      /* ARCHER2's manual */
        {MI300X, GEN(5, 16), GEN(5, 16), {55.25, 55.25, 87}},     /* TransferBench's manual */
        {MI350X, GEN(5, 16), GEN(5, 16), {53.14, 53.14, 95}},     /* the same */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Report report = report_of(1, 1, 1, rows[i].device_id, rows[i].card);
        plug(&report, 1, rows[i].slot, rows[i].card,
             (PcieLink){fmin(rows[i].slot.speed_gt_s, rows[i].card.speed_gt_s), rows[i].slot.width});
        figures(&report, 0, 1, rows[i].gb_s[0], rows[i].gb_s[1], rows[i].gb_s[2]);
        judge_results(&report);
        for (int k = 0; k < report.result_count; k++)
            assert_int_equal(report.results[k].verdict, VERDICT_PASS);
        assert_healthy(&report);
    }
}

/* TransferBench's manual: its figures into the GPU are by CPU threads, and far two-way is much below near. */
static void cpu_threads_and_far_two_way_copies_are_not_held_to_the_link(void **)
{
    Report report = report_of(2, 2, 2, MI300X, GEN(5, 16));
    figures(&report, 0, 2, 28, 55.25, 94);
    figures(&report, 1, 2, 40, 55.25, 57);
    report.results[0].transfer.engine = report.results[3].transfer.engine = ENGINE_CPU;
    assert_healthy(&report);
}

static void healthy_peers_pass(void **)
{
    const struct {
        int device_id;
        int per_hive;
        PcieLink link;
        double gb_s[3];
    } rows[] = {
        {RADEON_VII, 1, GEN(3, 4), {3.58, 3.58, 5.61}}, /* ROCm issue 787 */
        {0x6860, 1, GEN(3, 8), {7.06, 7.06, 11.9}},     /* RVS issue 427: MI25s, width not stated */
        {0x7551, 1, GEN(3, 16), {10.2, 10.2, 0}},       /* ROCR-Runtime issue 355 */
        {MI100, 4, GEN(4, 16), {36, 41, 70}},           /* ROCm issue 2499 */
        {MI210, 4, GEN(4, 16), {42.1, 42.3, 80.6}},     /* ARCHER2's manual */
        {MI300X, 8, GEN(5, 16), {47.9, 49.2, 92}},      /* TransferBench's manual */
        {MI350X, 8, GEN(5, 16), {57.3, 57.6, 109}},     /* the same */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Report report = report_of(1, 8, rows[i].per_hive, rows[i].device_id, rows[i].link);
        figures(&report, 1, 2, rows[i].gb_s[0], rows[i].gb_s[1], rows[i].gb_s[2]);
        judge_results(&report);
        assert_int_equal(report.results[0].verdict, VERDICT_PASS);
        assert_healthy(&report);
    }
    /* Those MI25s again, if their links were x16. */
    Report report = report_of(1, 2, 1, 0x6860, GEN(3, 16));
    figures(&report, 1, 2, 8.17, 7.06, 11.9);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report_free(&report);
}

/* Ryzen AI Max+ 395, and Ryzen 6800HS: far above the link that they claim, and no faster both ways. */
static void apus_are_held_to_no_link(void **)
{
    const double rows[][4] = {{83.7, 85.5, 84.7, 106.3}, {30.7, 30.2, 30.4, 29.2}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Report report = report_of(1, 1, 1, 0x1586, GEN(4, 8));
        report.machine.devices[1].integrated = true;
        machine_set_limits(&report.machine);
        figures(&report, 0, 1, rows[i][0], rows[i][1], rows[i][2]);
        figure(&report, 1, 1, rows[i][3]);
        assert_healthy(&report);
    }
}

/* ROCm issue 4793: two healthy MI50s in one machine. */
static void local_copies_are_not_compared(void **)
{
    Report report = report_of(1, 2, 1, 0x66a1, GEN(3, 16));
    figure(&report, 1, 1, 586.0 / 2);
    figure(&report, 2, 2, 697.0 / 2);
    assert_healthy(&report);
}

static void rates_above_the_link_fail(void **)
{
    const struct {
        int sockets;
        PcieLink link;
        bool with_apu;
        double gb_s[3];
    } rows[] = {
        {1, GEN(3, 8), false, {47.08, 81.62, 86.11}},  /* ROCm issue 1495 */
        {1, GEN(4, 8), true, {36.75, 35.27, 70.55}},   /* the RX 6700S and its laptop's APU */
        {2, GEN(4, 16), false, {48.90, 49.92, 97.68}}, /* rccl issue 1370 */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int first = rows[i].sockets;
        Report report = report_of(first, 2, 1, NAVI_21, rows[i].link);
        report.machine.devices[first].integrated = rows[i].with_apu;
        machine_set_limits(&report.machine);
        figures(&report, first, first + 1, rows[i].gb_s[0], rows[i].gb_s[1], rows[i].gb_s[2]);
        assert_gravest(&report, FINDING_IMPOSSIBLE_RATE, SEVERITY_FAIL);
        assert_int_equal(judge_exit_code(&report, false), EXIT_FAULT);
        report_free(&report);
    }
}

/* rccl issue 1370 and ROCm issue 2499: it may be normal for EPYC 7003. */
static void a_slow_far_socket_only_warns(void **)
{
    Report report = report_of(2, 2, 1, MI100, GEN(4, 16));
    figures(&report, 0, 2, 28.35, 28.53, 51.81);
    figures(&report, 1, 3, 28.35, 28.53, 50);
    figures(&report, 0, 3, 26.8, 25.02, 28);
    assert_no_alarm(&report);
    figures(&report, 1, 2, 24.9, 11.28, 24.9);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    assert_int_equal(judge_exit_code(&report, false), EXIT_SOUND);
    assert_int_equal(judge_exit_code(&report, true), EXIT_FAULT);
    report_free(&report);
}

/* hipFile's troubleshooting guide: one guest, with and without a root port for its GPU. */
static void a_guests_gpu_on_the_root_bus_fails(void **)
{
    Report report = report_of(1, 1, 1, NAVI_31, GEN(4, 16));
    report.machine.virtualized = true;
    figures(&report, 0, 1, 21.24, 28.00, 0);
    assert_healthy(&report);

    report = report_of(1, 1, 1, NAVI_31, GEN(4, 16));
    pass_through(&report, 1, GEN(4, 16));
    figures(&report, 0, 1, 5.48, 7.17, 0);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    assert_non_null(strstr(report.findings->remedy, "pcie-root-port"));
    report_free(&report);
}

/* An MI300A under ROCm 6.2 (ROCm issue 3496), and an MI350X whose two directions shared an engine. */
static void software_limits_fail_no_link(void **)
{
    Report report = report_of(1, 4, 4, MI300A, GEN(5, 16));
    for (int i = 1; i <= 4; i++)
        report.machine.devices[i].integrated = true;
    figures(&report, 1, 2, 45, 45, 0);
    assert_healthy(&report);

    report = report_of(1, 1, 1, MI350X, GEN(5, 16));
    figures(&report, 0, 1, 55, 55, 87.6);
    assert_healthy(&report);
}

/* ROCm issues 787, 4793 and 2253. */
static void no_peer_access_is_information(void **)
{
    Report report = report_of(1, 2, 1, NAVI_31, GEN(4, 16));
    machine_link(&report.machine, 1, 2)->access = machine_link(&report.machine, 2, 1)->access = false;
    figures(&report, 0, 1, 28.41, 29.01, 48.23);
    figures(&report, 0, 2, 28.41, 29.01, 48.23);
    assert_gravest(&report, FINDING_NO_PEER_ACCESS, SEVERITY_INFO);
    assert_non_null(strstr(report.findings->message, "14.4 GB/s"));
    assert_int_equal(judge_exit_code(&report, true), EXIT_SOUND);
    report_free(&report);
}

static Report h100s_in_a_guest(int count, PcieLink claimed)
{
    Report report = report_of(1, count, 1, UNLISTED, claimed);
    for (int i = 1; i <= count; i++)
        pass_through(&report, i, claimed);
    return report;
}

/* nvbandwidth issue 6, whether or not the guest sees the GPUs' own links. */
static void one_h100_at_a_quarter_of_the_others_fails(void **)
{
    const PcieLink claims[] = {GEN(5, 16), {NAN, UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        Report report = h100s_in_a_guest(4, claims[i]);
        for (int gpu = 1; gpu <= 4; gpu++)
            figure(&report, 0, gpu, gpu == 3 ? 14.2 : 57);
        assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
        assert_int_equal(report.finding_count, 1);
        assert_true(finding_names_device(report.findings, 3));
        report_free(&report);
    }
}

static void a_shared_h100_passes_at_its_slowest(void **)
{
    Report report = h100s_in_a_guest(2, GEN(5, 16));
    figures(&report, 0, 1, 49, 51.7, 84);
    figures(&report, 0, 2, 55.6, 55.4, 102);
    assert_healthy(&report);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_host_links_pass),
        cmocka_unit_test(cpu_threads_and_far_two_way_copies_are_not_held_to_the_link),
        cmocka_unit_test(healthy_peers_pass),
        cmocka_unit_test(apus_are_held_to_no_link),
        cmocka_unit_test(local_copies_are_not_compared),
        cmocka_unit_test(rates_above_the_link_fail),
        cmocka_unit_test(a_slow_far_socket_only_warns),
        cmocka_unit_test(a_guests_gpu_on_the_root_bus_fails),
        cmocka_unit_test(software_limits_fail_no_link),
        cmocka_unit_test(no_peer_access_is_information),
        cmocka_unit_test(one_h100_at_a_quarter_of_the_others_fails),
        cmocka_unit_test(a_shared_h100_passes_at_its_slowest),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
