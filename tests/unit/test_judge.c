/* The judge's rules, on figures that are made for each. */
#include "judged.h"
#include "unit.h"

#define NOISE 0.03
#define SAMPLES 3

static void assert_says(const Finding *finding, const char *words)
{
    if (!strstr(finding->message, words))
        fail_msg("\"%s\" is not in: %s", words, finding->message);
}

static double random_noise(uint64_t *seed)
{
    double sum = 0; /* of twelve, which is close to normal with a deviation of 1 */
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(seed, 1000) / 1000 - 0.5;
    return sum * NOISE;
}

/* One sample in twenty is at a third of the rate. No sample beats the link. */
static void sample(Result *result, double healthy_gb_s, uint64_t *seed)
{
    for (int i = 0; i < SAMPLES; i++) {
        double gb_s = healthy_gb_s * fmin(1 + random_noise(seed), 1.1) / (random_below(seed, 20) ? 1 : 3);
        result->peak_gb_s = fmax(result->peak_gb_s, gb_s);
    }
}

static void healthy_noisy_machines_raise_no_alarm(void **)
{
    const struct {
        int device_id;
        int per_hive;
        PcieLink link;
        double pcie_gb_s;
        double xgmi_gb_s;
    } models[] = {{MI210, 4, GEN(4, 16), 28, 40},
                  {MI300X, 8, GEN(5, 16), 55.5, 48},
                  {NAVI_21, 1, GEN(4, 16), 28.3, 0},
                  {UNLISTED, 2, GEN(5, 16), 53, 90}};
    for (uint64_t run = 0, seed = 1; run < 200; run++) {
        size_t kind = run % COUNT_OF(models);
        Report report = report_of(1 + (int)random_below(&seed, 2), 2 + (int)random_below(&seed, 7),
                                  models[kind].per_hive, models[kind].device_id, models[kind].link);
        const Machine *machine = &report.machine;
        for (const Link *link = machine->links; link < machine->links + machine->link_count; link++)
            if (link->type == LINK_PCIE || link->type == LINK_XGMI)
                figure(&report, link->src, link->dst, 0)->remeasured = false;
        for (int pass = 0; pass < 3; pass++) {
            for (Result *result = report.results; result < report.results + report.result_count; result++) {
                if (pass > 0 && !judge_doubts(&report, result))
                    continue;
                bool xgmi = result->transfer.engine == ENGINE_KERNEL;
                sample(result, xgmi ? models[kind].xgmi_gb_s : models[kind].pcie_gb_s, &seed);
                result->remeasured = pass > 0;
            }
            judge_results(&report);
        }
        assert_no_alarm(&report);
        report_free(&report);
    }
}

static void a_host_link_passes_from_75_and_fails_below_55_percent(void **)
{
    const struct {
        double share;
        ResultVerdict verdict;
    } marks[] = {{0.755, VERDICT_PASS}, {0.74, VERDICT_WARN}, {0.555, VERDICT_WARN}, {0.54, VERDICT_FAIL}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        Report report = report_of(1, 1, 1, NAVI_21, GEN(4, 16));
        figure(&report, 0, 1, marks[i].share * 31.51);
        judge_results(&report);
        assert_int_equal(report.results->verdict, marks[i].verdict);
        assert_int_equal(report.results->basis, BASIS_LINK);
        assert_float_equal(report.results->expected_gb_s, 28.3, 0.05);
        report_free(&report);
    }
}

static void a_low_figure_fails_only_when_remeasured_and_without_caveat(void **)
{
    Report report = report_of(1, 1, 1, NAVI_21, GEN(4, 16));
    Result *low = figure(&report, 0, 1, 7);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    assert_false(judge_doubts(&report, low));
    const Caveat caveats[] = {CAVEAT_REDUCED, CAVEAT_MISPLACED, CAVEAT_THROTTLED, CAVEAT_BUSY};
    for (size_t i = 0; i < COUNT_OF(caveats); i++) {
        low->transfer.caveats = caveats[i];
        assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_INFO);
        assert_int_equal(low->verdict, VERDICT_NONE);
    }
    low->transfer.caveats = 0;
    low->remeasured = false;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    assert_true(judge_doubts(&report, low));
    low->transfer.bytes = MIB;
    assert_null(gravest(&report));
    report_free(&report);
}

static void judging_again_replaces_only_what_the_judge_added(void **)
{
    Report report = report_of(1, 1, 1, NAVI_21, GEN(4, 16));
    figure(&report, 0, 1, 7)->transfer.caveats = CAVEAT_REDUCED;
    judge_report(&report);
    report_add_finding(&report, FINDING_HIDDEN_GPU, SEVERITY_INFO, "another's");
    figure(&report, 1, 0, 7)->transfer.caveats = CAVEAT_REDUCED;
    judge_report(&report);
    assert_int_equal(report.finding_count, 2);
    assert_int_equal(report.findings->kind, FINDING_HIDDEN_GPU);
    assert_int_equal(report.note_count, 1);
    report_free(&report);
}

static void a_narrow_link_is_one_finding_on_one_gpu(void **)
{
    Report report = report_of(1, 3, 1, NAVI_21, GEN(4, 16));
    plug(&report, 2, GEN(4, 16), GEN(4, 16), GEN(4, 4));
    figures(&report, 0, 1, 28, 28, 50);
    figures(&report, 0, 2, 7, 7, 12.5);
    figures(&report, 1, 2, 7, 7, 12.5);
    figures(&report, 1, 3, 27, 27, 48);
    assert_gravest(&report, FINDING_NARROW_LINK, SEVERITY_FAIL);
    assert_int_equal(report.finding_count, 1);
    assert_int_equal(report.findings->device_count, 1);
    assert_says(report.findings, "Gen4 x4 under load, where both ends can do Gen4 x16");
    /* Low even for the narrow link. */
    report.results[3].peak_gb_s = 2;
    judge_report(&report);
    assert_int_equal(report.finding_count, 2);
    report_free(&report);
}

static void an_idle_or_outrun_reading_is_no_narrow_link(void **)
{
    Report report = report_of(1, 1, 1, NAVI_21, GEN(4, 16));
    plug(&report, 1, GEN(4, 16), GEN(4, 16), GEN(1, 16));
    figures(&report, 0, 1, 28, 28, 0);
    assert_null(gravest(&report));
    report.machine.devices[1].link_loaded = false;
    report.results[0].peak_gb_s = report.results[1].peak_gb_s = 3.5;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    report_free(&report);
}

static void a_lesser_slot_is_information_and_no_sibling_of_a_full_one(void **)
{
    Report report = report_of(1, 2, 1, NAVI_21, GEN(4, 16));
    plug(&report, 2, GEN(3, 4), GEN(4, 16), GEN(3, 4));
    figures(&report, 0, 1, 28, 28, 50);
    figures(&report, 0, 2, 3.5, 3.5, 6);
    assert_gravest(&report, FINDING_NARROW_LINK, SEVERITY_INFO);
    report_free(&report);
}

static Report hive_of_eight(int device_id, double gb_s)
{
    Report report = report_of(1, 8, 8, device_id, GEN(5, 16));
    for (int a = 1; a <= 8; a++)
        for (int b = 1; b < a; b++)
            figures(&report, a, b, gb_s, gb_s, 0);
    return report;
}

static void one_slow_xgmi_link_fails_on_any_model_but_only_as_a_kernel(void **)
{
    const int models[] = {MI300X, UNLISTED};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        Report report = hive_of_eight(models[i], 48);
        report.results[7].peak_gb_s = 24;
        assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
        assert_int_equal(report.finding_count, 1);
        for (int k = 0; k < report.result_count; k++)
            report.results[k].transfer.engine = ENGINE_COPY;
        assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
        report_free(&report);
    }
}

static void xgmi_links_that_are_all_low_only_warn(void **)
{
    Report report = hive_of_eight(MI300X, 24);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report_free(&report);
}

static void pairs_are_held_to_their_own_number_of_links(void **)
{
    Report report = report_of(1, 4, 4, MI250X, GEN(4, 16));
    figures(&report, 1, 2, 142, 142, 0);
    figures(&report, 1, 3, 38, 38, 0);
    assert_no_alarm(&report); /* the driver does not tell the links apart */
    machine_link(&report.machine, 1, 2)->nominal_gb_s = machine_link(&report.machine, 2, 1)->nominal_gb_s =
        200;
    machine_link(&report.machine, 1, 3)->nominal_gb_s = machine_link(&report.machine, 3, 1)->nominal_gb_s =
        50;
    figure(&report, 1, 2, 50)->transfer.engine = ENGINE_COPY;
    assert_no_alarm(&report);
    report.results[0].peak_gb_s = report.results[1].peak_gb_s = 75;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    report_free(&report);
}

static void a_routed_pair_is_held_to_its_narrower_hop(void **)
{
    Report report = report_of(1, 3, 3, MI250X, GEN(4, 16));
    machine_link(&report.machine, 1, 2)->nominal_gb_s = 200;
    machine_link(&report.machine, 2, 3)->nominal_gb_s = 100;
    machine_link(&report.machine, 1, 3)->weight = 30;
    Result *routed = figure(&report, 1, 3, 72);
    assert_no_alarm(&report);
    routed->peak_gb_s = 36;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    report_free(&report);
}

static void a_path_without_siblings_is_held_to_its_way_back(void **)
{
    Report report = report_of(1, 3, 3, MI250X, GEN(4, 16));
    machine_link(&report.machine, 1, 3)->weight = machine_link(&report.machine, 3, 1)->weight = 30;
    figures(&report, 1, 3, 72, 36, 0);
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report_free(&report);

    report = report_of(1, 1, 1, UNLISTED, GEN(4, 16));
    report.machine.devices[1].integrated = true;
    figures(&report, 0, 1, 30, 27, 0);
    assert_null(gravest(&report));
    assert_int_equal(report.results[1].verdict, VERDICT_NONE);
    report.results[1].peak_gb_s = 9;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report_free(&report);
}

static void peers_across_sockets_fail_only_as_the_one_slow_pair_of_many(void **)
{
    Report report = report_of(2, 4, 1, MI210, GEN(4, 16));
    for (int a = 2; a < 6; a += 2)
        for (int b = 3; b < 6; b += 2)
            figures(&report, a, b, 28, 28, 0);
    report.results[0].peak_gb_s = 0.7 * 28;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report.results[0].peak_gb_s = report.results[1].peak_gb_s = 11;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    report.results[2].peak_gb_s = 11;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_WARN);
    report_free(&report);
}

static void a_narrow_gpu_hides_no_slow_pair_elsewhere(void **)
{
    Report report = report_of(2, 6, 1, MI210, GEN(4, 16));
    plug(&report, 7, GEN(4, 16), GEN(4, 16), GEN(4, 8));
    for (int a = 2; a < 8; a += 2)
        for (int b = 3; b < 8; b += 2)
            figures(&report, a, b, b == 7 ? 14 : 28, b == 7 ? 14 : 28, 0);
    report.results[0].peak_gb_s = 5;
    assert_gravest(&report, FINDING_SLOW_LINK, SEVERITY_FAIL);
    report_free(&report);
}

static void assert_remedy(Report *report, const char *has, const char *lacks)
{
    const char *remedy = gravest(report)->remedy;
    if (!strstr(remedy, has) || strstr(remedy, lacks))
        fail_msg("wanted \"%s\" and no \"%s\" in: %s", has, lacks, remedy);
    report->result_count = 0;
}

static void a_remedy_fits_the_path_and_the_engine(void **)
{
    Report report = report_of(1, 2, 2, MI300X, GEN(5, 16));
    figures(&report, 1, 2, 48, 48, 40);
    assert_remedy(&report, "dmesg", "copy engine");
    figures(&report, 0, 1, 55, 55, 55);
    assert_remedy(&report, "copy engine", "dmesg");
    const struct {
        int src, dst;
        Status status;
        const char *has, *lacks;
    } cases[] = {
        {0, 0, STATUS_CORRUPT, "DIMM", "card"},   {1, 1, STATUS_CORRUPT, "ECC", "riser"},
        {1, 2, STATUS_CORRUPT, "bridge", "PCIe"}, {0, 1, STATUS_CORRUPT, "riser", "bridge"},
        {0, 1, STATUS_TIMEOUT, "SDMA", "riser"},  {1, 2, STATUS_TIMEOUT, "dmesg", "SDMA"},
    };
    report.environment.backend = BACKEND_HSA;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        result_fail(figure(&report, cases[i].src, cases[i].dst, 1), cases[i].status, CAUSE_OTHER, "failed");
        assert_remedy(&report, cases[i].has, cases[i].lacks);
    }
    report.environment.backend = BACKEND_CUDA;
    result_fail(figure(&report, 0, 1, 1), STATUS_TIMEOUT, CAUSE_OTHER, "failed");
    assert_remedy(&report, "dmesg", "HSA");
    report.machine.devices[1].integrated = true;
    figures(&report, 0, 1, 30, 9, 0);
    assert_remedy(&report, "memory", "card");
    report_free(&report);
}

static void no_peer_access_lists_every_obstacle(void **)
{
    Report report = report_of(2, 2, 1, NAVI_21, GEN(4, 16));
    machine_link(&report.machine, 2, 3)->access = machine_link(&report.machine, 3, 2)->access = false;
    Device *gpus = &report.machine.devices[2];
    gpus[0].vram_bytes = (int64_t)(32 * GIB);
    gpus[0].bar_bytes = gpus[1].bar_bytes = gpus[1].vram_bytes = (int64_t)(16 * GIB);
    gpus[0].dma_mask_bits = 44;
    gpus[1].bar_address = UINT64_C(0x380000000000);
    gpus[1].iommu = IOMMU_TRANSLATED;
    TEXT_SET(report.environment.missing_options, "HSA_AMD_P2P");
    figures(&report, 0, 2, 28, 28, 0);
    figures(&report, 1, 3, 28, 28, 0);
    assert_gravest(&report, FINDING_SMALL_BAR, SEVERITY_INFO);
    assert_int_equal(report.finding_count, 2);
    Names obstacles = {"16 GiB of 32 GiB", "0x380000000000", "44-bit", "socket", "IOMMU",
                       "HSA_AMD_P2P",      "14.0 GB/s",      nullptr};
    for (const char *const *obstacle = obstacles; *obstacle; obstacle++)
        assert_says(&report.findings[1], *obstacle);
    report_free(&report);
}

static void errors_weigh_by_kind_and_number(void **)
{
    Report report = report_of(1, 1, 1, NAVI_21, GEN(4, 16));
    Device *gpu = &report.machine.devices[1];
    gpu->replay_count = 5000;
    gpu->corrected_errors = gpu->uncorrected_errors = 0;
    assert_null(gravest(&report));
    gpu->corrected_errors = 2;
    assert_gravest(&report, FINDING_NOISY_LINK, SEVERITY_INFO);
    gpu->corrected_errors = 8;
    assert_gravest(&report, FINDING_NOISY_LINK, SEVERITY_WARN);
    gpu->uncorrected_errors = 1;
    assert_gravest(&report, FINDING_NOISY_LINK, SEVERITY_FAIL);
    report_free(&report);
}

static void a_fault_comes_before_untested_and_that_before_busy(void **)
{
    Report report = report_of(1, 2, 1, NAVI_21, GEN(4, 16));
    report.machine.devices[1].left_alone = true;
    assert_int_equal(judge_exit_code(&report, false), EXIT_BUSY);
    report.cut_short = true;
    assert_int_equal(judge_exit_code(&report, false), EXIT_UNTESTED);
    judge_gpu_count(&report, 3);
    assert_int_equal(judge_exit_code(&report, false), EXIT_FAULT);
    report_free(&report);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_noisy_machines_raise_no_alarm),
        cmocka_unit_test(a_host_link_passes_from_75_and_fails_below_55_percent),
        cmocka_unit_test(a_low_figure_fails_only_when_remeasured_and_without_caveat),
        cmocka_unit_test(judging_again_replaces_only_what_the_judge_added),
        cmocka_unit_test(a_narrow_link_is_one_finding_on_one_gpu),
        cmocka_unit_test(an_idle_or_outrun_reading_is_no_narrow_link),
        cmocka_unit_test(a_lesser_slot_is_information_and_no_sibling_of_a_full_one),
        cmocka_unit_test(one_slow_xgmi_link_fails_on_any_model_but_only_as_a_kernel),
        cmocka_unit_test(xgmi_links_that_are_all_low_only_warn),
        cmocka_unit_test(pairs_are_held_to_their_own_number_of_links),
        cmocka_unit_test(a_routed_pair_is_held_to_its_narrower_hop),
        cmocka_unit_test(a_path_without_siblings_is_held_to_its_way_back),
        cmocka_unit_test(peers_across_sockets_fail_only_as_the_one_slow_pair_of_many),
        cmocka_unit_test(a_narrow_gpu_hides_no_slow_pair_elsewhere),
        cmocka_unit_test(a_remedy_fits_the_path_and_the_engine),
        cmocka_unit_test(no_peer_access_lists_every_obstacle),
        cmocka_unit_test(errors_weigh_by_kind_and_number),
        cmocka_unit_test(a_fault_comes_before_untested_and_that_before_busy),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
